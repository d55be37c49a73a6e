class_name KarakuriConsideration
extends KarakuriScript
## A score from 0 to 1 that a tree's expressions can ask for, in GDScript.
##
## Expressions call [code]class_name Hunger[/code] as [code]hunger(...)[/code]. Its
## [code]@export[/code] variables are the arguments, in order or by name.

## The node that the tree acts on, or null once that node is freed.
var actor: Node
## The agent's number in a [KarakuriCrowd], or -1 outside a crowd.
var agent := -1


## Returns the score, or 0 after a script error. It may only read, and may not await.
func _score() -> float:
	return 0.0
