class_name KarakuriTask
extends KarakuriScript
## A task of a tree, in GDScript.
##
## Tree files know [code]class_name WalkTo[/code] as [code]walk_to[/code]. Each character has its
## own object for each place in the file that uses it.[br][br]
## Its [code]@export[/code] variables are its inputs, and those that it lists in
## [code]const OUTPUTS[/code] its outputs. Its [code]@export_storage[/code] variables are kept by
## snapshots and saves, and get their first values at each enter.[br][br]
## [method _enter], [method _tick] and [method _restored] may [code]await[/code]. The task does not
## tick meanwhile, and what the method returns in the end counts. If the state is left first, the
## method never resumes. A script error in one of them fails the task.

enum Status {
	RUNNING = 1,  ## It goes on.
	SUCCEEDED = 3,  ## It has finished well.
	FAILED = 4,  ## It has finished badly.
}

## The node that the tree acts on. It is null once that is freed.
var actor: Node
## Its number in a [KarakuriCrowd], or -1.
var agent := -1


## Its state is entered.
func _enter() -> Status:
	return Status.RUNNING


## Comes in each update until it finishes. Without this method the tree can sleep.
func _tick(_delta: float) -> Status:
	return Status.RUNNING


## Comes once for each enter, whether or not it had finished.
func _exit() -> void:
	pass


## A snapshot or a save has been restored while it runs, and any [code]await[/code] is abandoned.
## [param was_awaiting] tells whether it stood in one when that was taken. If so, it enters again.
func _restored(was_awaiting: bool) -> Status:
	if was_awaiting:
		@warning_ignore("redundant_await")
		return await _enter()
	return Status.RUNNING
