class_name KarakuriCondition
extends KarakuriScript
## A question that a tree's expressions can ask, in GDScript.
##
## Expressions call [code]class_name CanSee[/code] as [code]can_see(...)[/code]. Its
## [code]@export[/code] variables are the arguments, in order or by name.

## The node that the tree acts on. It is null once that is freed.
var actor: Node
## Its number in a [KarakuriCrowd], or -1.
var agent := -1


## It may only read, and may not [code]await[/code]. After a script error the answer is false.
func _test() -> bool:
	return false
