extends CharacterBody3D
## What the player and the guards have alike. Their health and speed are the caster's attributes.

signal was_hurt
signal fell

const FLASH := preload("flash.tscn")

@export var shell := Color(0.93, 0.9, 0.84)
@export var lacquer := Color(0.86, 0.28, 0.17)

@onready var caster: KarakuriCaster = $Caster
@onready var puppet: KarakuriPuppet = $Puppet
@onready var _bar: MeshInstance3D = $Health
@onready var _effects: Label3D = $Effects


func _ready() -> void:
	var body: MeshInstance3D = $Model.find_child("Body")
	for surface in 2:
		var paint: StandardMaterial3D = body.get_active_material(surface).duplicate()
		paint.albedo_color = [shell, lacquer][surface]
		body.set_surface_override_material(surface, paint)
	_bar.material_override.set_shader_parameter("color", lacquer.lightened(0.2))
	caster.ability_committed.connect(_face_target)
	caster.attribute_changed.connect(_on_attribute_changed)
	caster.bound_reached.connect(_on_bound_reached)


func _process(_delta: float) -> void:
	var full := caster.get_attribute(&"health") / caster.get_attribute(&"max_health")
	_bar.visible = not is_down()
	_bar.material_override.set_shader_parameter("full", full)
	_effects.text = ""
	for effect in caster.get_effects():
		if not is_down() and not is_inf(effect.duration):
			_effects.text += " %s%s " % [effect.name, " ×%d" % effect.stacks if effect.stacks > 1 else ""]


func is_down() -> bool:
	return caster.has_tag(&"state.dead")


func get_up() -> void:
	caster.set_attribute_base(&"health", caster.get_attribute(&"max_health"))
	caster.remove_tag(&"state.dead")
	puppet.stop_once()
	$Shape.disabled = false


## What snapshots and saves leave to the game.
func keep() -> Array:
	return [transform, velocity, $Shape.disabled]


func put_back(kept: Array) -> void:
	transform = kept[0]
	velocity = kept[1]
	$Shape.disabled = kept[2]


func _on_attribute_changed(
	attribute: StringName, value: float, previous: float, cause: StringName, _source: Node
) -> void:
	if attribute == &"health" and value < previous and value > 0.0 and cause != &"burn":
		was_hurt.emit()
	if cause == &"scorch":
		add_child(FLASH.instantiate())


func _on_bound_reached(attribute: StringName, is_max: bool, _source: Node) -> void:
	if attribute == &"health" and not is_max:
		caster.add_tag(&"state.dead")
		caster.cancel_abilities()
		puppet.once_intent("react/die", 0.1, 0.3, 1.0, 0.0, true)
		$Shape.disabled = true
		fell.emit()


func _face_target(_ability: StringName, targets: Array[Dictionary]) -> void:
	if targets:
		var way: Vector3 = targets[0].point - position
		rotation.y = atan2(way.x, way.z)
