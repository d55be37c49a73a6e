extends Node2D
## Patrol that moves its node: it walks to each corner of a square, turns to the next, and idles.

enum State { IDLE, WALK, TURN }

const CORNERS: Array[Vector2] = [Vector2(3, 0), Vector2(3, 3), Vector2(0, 3), Vector2(0, 0)]

var idle := 0
var _state := State.IDLE
var _corner := 0


## The same, as a tree of built-in tasks.
static func tree_text() -> String:
	var state := '[[state]]\npath = "%s"\ntasks = [{ task = %s }]\n'
	var again := 'transitions = [{ on = "succeeded", to = "Round" }]\n'
	var text := "[params]\nfirst_idle = 1.0\n"
	text += state % ["Begin", '"wait", seconds = { bind = "params.first_idle" }'] + again
	text += '[[state]]\npath = "Round"\nselect = "sequence"\n' + again
	for at in 4:
		var here := [CORNERS[at].x, CORNERS[at].y]
		var next := [CORNERS[(at + 1) % 4].x, CORNERS[(at + 1) % 4].y]
		text += state % ["Round/Walk%d" % at, '"move_to", target = %s, speed = 1.5' % [here]]
		text += state % ["Round/Turn%d" % at, '"face", target = %s, speed = 45' % [next]]
		text += state % ["Round/Idle%d" % at, '"wait", seconds = 1']
	return text


func _physics_process(delta: float) -> void:
	match _state:
		State.IDLE:
			idle -= 1
			if idle == 0:
				_state = State.WALK
		State.WALK:
			global_position = global_position.move_toward(CORNERS[_corner], 1.5 * delta)
			if global_position.distance_to(CORNERS[_corner]) <= 0.001:
				_corner = (_corner + 1) % 4
				_state = State.TURN
		State.TURN:
			var wanted := global_position.angle_to_point(CORNERS[_corner])
			var gap := angle_difference(global_rotation, wanted)
			var max_turn := PI / 4.0 * delta
			rotate(clampf(gap, -max_turn, max_turn))
			if absf(gap) <= max_turn + 0.001:
				idle = 60
				_state = State.IDLE
