class_name KarakuriCondition
extends KarakuriScript
## A question that a tree's expressions can ask, in GDScript.
##
## Expressions call [code]class_name CanSee[/code] as [code]can_see(...)[/code]. Its
## [code]@export[/code] variables are the arguments, in order or by name.

## The node that the tree acts on, or null once that node is freed.
var actor: Node
## The agent's number in a [KarakuriCrowd], or -1 outside a crowd.
var agent := -1


## Returns the answer, or false after a script error. It may only read, and may not await.
func _test() -> bool:
	return false
