extends "patrol.gd"

var _binder := KarakuriBinder.new()


func _ready() -> void:
	_binder.set_states(State)
	_binder.bind(State.IDLE, _enter_idle)
	_binder.bind(State.WALK, _binder.request_after.bind(State.TURN, 2.0), _walk)
	_binder.bind(State.TURN, _binder.request_after.bind(State.IDLE, 2.0), _turn)
	_binder.update_mode = KarakuriBinder.UPDATE_PHYSICS
	add_child(_binder)


func _enter_idle() -> void:
	if age > 0:
		direction = direction.orthogonal()
	_binder.request_after(State.WALK, first_idle / 60.0)
	first_idle = 60
	age = 0


func _walk(delta: float) -> void:
	place += direction * 1.5 * delta


func _turn(_delta: float) -> void:
	age += 1
	heading = smoothstep(0.0, 120.0, age)
