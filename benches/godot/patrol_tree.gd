extends RefCounted
## Patrol as a tree with script tasks, and as one that only waits.

const TREE := """
[params]
first_idle = 1.0

[[state]]
path = "Begin"
tasks = [{ task = "wait", seconds = { bind = "params.first_idle" } }]
transitions = [{ on = "succeeded", to = "Round" }]

[[state]]
path = "Round"
select = "sequence"
transitions = [{ on = "succeeded", to = "Round" }]

[[state]]
path = "Round/Walk"
tasks = [{ task = "walk" }, { task = "wait", seconds = 2 }]

[[state]]
path = "Round/Turn"
tasks = [{ task = "turn" }, { task = "wait", seconds = 2 }]

[[state]]
path = "Round/Idle"
tasks = [{ task = "wait", seconds = 1 }]
"""


class Walk:
	extends KarakuriTask

	func _tick(delta: float) -> Status:
		actor.place += actor.direction * 1.5 * delta
		return Status.RUNNING


class Turn:
	extends KarakuriTask
	@export_storage var age := 0

	func _tick(_delta: float) -> Status:
		age += 1
		actor.heading = smoothstep(0.0, 120.0, age)
		return Status.RUNNING

	func _exit() -> void:
		actor.direction = actor.direction.orthogonal()
