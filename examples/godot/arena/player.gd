extends "fighter.gd"
## Walks. Its caster follows the input actions of its abilities by itself.

## The player moves this many times as fast as its attribute says, to outrun the guards.
const SPEED_FACTOR := 1.8
const RING_RADIUS := 9.3
const TURN_RATE := 14.0


func _ready() -> void:
	super()
	caster.apply_effect(&"recovery")


func _physics_process(delta: float) -> void:
	var foe := nearest_guard()
	if foe:
		caster.aim_at(foe)
	var is_held := is_down() or (caster.has_tag(&"state.busy") and not caster.is_aiming())
	var way := Vector2.ZERO if is_held else Input.get_vector("left", "right", "forward", "back")
	if not way and not is_held and caster.get_effect_stacks(&"dashing") > 0:
		way = Vector2(basis.z.x, basis.z.z)
	velocity = Vector3(way.x, 0.0, way.y) * caster.get_attribute(&"speed") * SPEED_FACTOR
	move_and_slide()
	position = Vector3(position.x, 0.0, position.z).limit_length(RING_RADIUS)
	if way:
		rotation.y = rotate_toward(rotation.y, atan2(way.x, way.y), TURN_RATE * delta)
	puppet.loop("march" if way else "stand", 0.15, 1.8 if way else 1.0)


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
