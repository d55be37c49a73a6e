extends Node3D
## Walks to the edge of whatever it stands on, turns left, and rests.

enum State { IDLE, WALK, TURN }

const TOP_SPEED := 1.5
const ACCELERATION := 1.5
const TURN_SECONDS := 2.0
const FADE := 0.2

var speed := 0.0
var _heading := 0.0

@onready var binder: KarakuriBinder = $Binder
@onready var puppet: KarakuriPuppet = $Puppet
@onready var _probe: RayCast3D = $Probe


func _ready() -> void:
	binder.set_states(State)
	binder.bind(State.IDLE, _enter_idle)
	binder.bind(State.WALK, _enter_walk, _update_walk)
	binder.bind(State.TURN, _enter_turn, _update_turn)
	binder.update_mode = KarakuriBinder.UPDATE_PHYSICS


func _enter_idle() -> void:
	puppet.loop("idle", FADE)
	binder.request_after(State.WALK, 1.0)


func _enter_walk() -> void:
	puppet.loop("move", FADE)


func _update_walk(delta: float) -> void:
	_probe.force_raycast_update()
	speed = move_toward(speed, TOP_SPEED if _probe.is_colliding() else 0.0, ACCELERATION * delta)
	translate(Vector3.MODEL_FRONT * speed * delta)
	puppet.set_blend("move", speed)
	if speed == 0.0:
		binder.request(State.TURN)


func _enter_turn() -> void:
	_heading = rotation.y
	puppet.loop("turn", FADE)
	binder.request_after(State.IDLE, TURN_SECONDS)


func _update_turn(_delta: float) -> void:
	rotation.y = _heading + PI / 2.0 * smoothstep(0.0, TURN_SECONDS, binder.get_time_in_state())
