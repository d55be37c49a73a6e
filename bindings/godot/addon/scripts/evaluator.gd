class_name KarakuriEvaluator
extends KarakuriScript
## Runs as long as its tree, and publishes values to it, in GDScript.
##
## Tree files know [code]class_name Senses[/code] as [code]senses[/code], and read the variables
## that it lists in [code]const OUTPUTS[/code] as [code]senses.NAME[/code]. Its inputs and saved
## variables are declared as those of a [KarakuriTask].

## The node that the tree acts on. It is null once that is freed.
var actor: Node
## Its number in a [KarakuriCrowd], or -1.
var agent := -1


## The tree starts.
func _start() -> void:
	pass


## Comes at the start, and then in each update before the tasks. Without it the tree can sleep.
func _tick(_delta: float) -> void:
	pass


## The tree ends.
func _stop() -> void:
	pass
