extends "patrol.gd"

var _state := State.IDLE


func _ready() -> void:
	age = 60 - first_idle


func _physics_process(delta: float) -> void:
	age += 1
	match _state:
		State.IDLE:
			if age == 60:
				_state = State.WALK
				age = 0
		State.WALK:
			place += direction * 1.5 * delta
			if age == 120:
				_state = State.TURN
				age = 0
		State.TURN:
			heading = smoothstep(0.0, 120.0, age)
			if age == 120:
				direction = direction.orthogonal()
				_state = State.IDLE
				age = 0
