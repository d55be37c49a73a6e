class_name KarakuriEvaluator
extends KarakuriScript
## A script that runs as long as its tree, and publishes values to the tree.
##
## Tree files know [code]class_name Senses[/code] as [code]senses[/code], and read the variables
## that it lists in [code]const OUTPUTS[/code] as [code]senses.NAME[/code]. Its inputs and saved
## variables are declared as those of a [KarakuriTask].

## The node that the tree acts on, or null once that node is freed.
var actor: Node
## The agent's number in a [KarakuriCrowd], or -1 outside a crowd.
var agent := -1


## Called when the tree starts.
func _start() -> void:
	pass


## Called at the start, and in each update before the tasks. Without this method the tree can sleep.
func _tick(_delta: float) -> void:
	pass


## Called when the tree ends.
func _stop() -> void:
	pass
