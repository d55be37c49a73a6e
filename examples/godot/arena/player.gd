extends "fighter.gd"
## Strafes while it faces the nearest guard. Its caster follows its abilities' input actions.

## The player moves this many times as fast as its attribute says, to outrun the guards.
const SPEED_FACTOR := 1.8
const RING_RADIUS := 9.3
const TURN_RATE := 14.0
## How much faster than their own lengths the clips play at full speed.
const STRIDE_RATE := 1.8

@onready var _dust: CPUParticles3D = $Dust


func _ready() -> void:
	super()
	puppet.cue.connect(_on_cue)
	caster.apply_effect(&"recovery")


func _physics_process(delta: float) -> void:
	var foe := nearest_guard()
	if foe:
		caster.aim_at(foe)
	var is_casting := caster.has_tag(&"state.busy") and not caster.is_active(&"swing")
	var is_held := is_down() or (is_casting and not caster.is_aiming())
	var way := Vector2.ZERO if is_held else Input.get_vector("left", "right", "forward", "back")
	if not way and not is_held and caster.get_effect_stacks(&"dashing") > 0:
		way = Vector2(basis.z.x, basis.z.z)
	velocity = Vector3(way.x, 0.0, way.y) * caster.get_attribute(&"speed") * SPEED_FACTOR
	move_and_slide()
	position = Vector3(position.x, 0.0, position.z).limit_length(RING_RADIUS)
	var facing := foe.position - position if foe else velocity
	if facing and not is_held:
		rotation.y = rotate_toward(rotation.y, atan2(facing.x, facing.z), TURN_RATE * delta)
	# The model faces +Z, so its right is -X.
	var stride := Vector3(way.x, 0.0, way.y) * basis
	puppet.set_blend_2d("strafe", Vector2(-stride.x, stride.z))
	puppet.loop("strafe", 0.15, lerpf(1.0, STRIDE_RATE, way.length()))


## It aims at the nearest guard until the mouse takes over.
func _input(event: InputEvent) -> void:
	if event is InputEventMouseButton or (event is InputEventMouseMotion and event.relative):
		caster.aim_mode = KarakuriCaster.AIM_MOUSE


func nearest_guard() -> Node3D:
	var nearest: Node3D
	for guard: Node3D in get_tree().get_nodes_in_group("guard"):
		var distance := position.distance_to(guard.position)
		if not guard.is_down() and (not nearest or distance < position.distance_to(nearest.position)):
			nearest = guard
	return nearest


func _on_cue(_flag: int, cue_name: StringName, _count: int) -> void:
	if cue_name == &"step":
		_dust.restart()
