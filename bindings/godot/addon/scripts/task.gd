class_name KarakuriTask
extends KarakuriScript
## A task of a tree, in GDScript.
##
## Tree files know [code]class_name WalkTo[/code] as [code]walk_to[/code]. Each character has its
## own object for each place in the file that uses the task.[br][br] The script's
## [code]@export[/code] variables are its inputs, and the variables in [code]const OUTPUTS[/code]
## are its outputs. Its [code]@export_storage[/code] variables are kept by snapshots and saves, and
## are reset at each enter.[br][br] [method _enter], [method _tick] and [method _restored] may
## [code]await[/code]. The task does not tick meanwhile, and takes the status that the method
## finally returns. If the state is left first, the method never resumes. A script error in one of
## these methods fails the task.

enum Status {
	RUNNING = 1,  ## The task goes on.
	SUCCEEDED = 3,  ## The task has succeeded.
	FAILED = 4,  ## The task has failed.
}

## The node that the tree acts on, or null once that node is freed.
var actor: Node
## The agent's number in a [KarakuriCrowd], or -1 outside a crowd.
var agent := -1


## Called when the task's state is entered.
func _enter() -> Status:
	return Status.RUNNING


## Called in each update until the task finishes. Without this method the tree can sleep.
func _tick(_delta: float) -> Status:
	return Status.RUNNING


## Called once for each enter, whether or not the task has finished.
func _exit() -> void:
	pass


## Called after a snapshot or a save is restored, which abandons any [code]await[/code]. If [param
## was_awaiting], the task was saved during an await, and by default enters again.
func _restored(was_awaiting: bool) -> Status:
	if was_awaiting:
		@warning_ignore("redundant_await")
		return await _enter()
	return Status.RUNNING
