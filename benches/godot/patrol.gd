extends Node
## An agent idles for 60 frames, walks for 120 and turns for 120. The first idle is staggered.

enum State { IDLE, WALK, TURN }

var place := Vector2.ZERO
var direction := Vector2.RIGHT
var heading := 0.0
var first_idle := 0
var age := 0
