class_name KarakuriConsideration
extends KarakuriScript
## A score from 0 to 1 that a tree's expressions can ask for, in GDScript.
##
## Expressions call [code]class_name Hunger[/code] as [code]hunger(...)[/code]. Its
## [code]@export[/code] variables are the arguments, in order or by name.

## The node that the tree acts on. It is null once that is freed.
var actor: Node
## Its number in a [KarakuriCrowd], or -1.
var agent := -1


## It may only read, and may not [code]await[/code]. After a script error the score is 0.
func _score() -> float:
	return 0.0
