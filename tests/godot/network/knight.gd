extends CharacterBody3D
## A character as every peer has it. Only a client's has a model.

const METEOR := preload("meteor.tree.toml")
const RING := preload("res://addons/karakuri/reticles/ring_3d.tscn")

var health := 10
var mana := 10
var has_flashed := false
var caster := KarakuriCaster.new()
var puppet := KarakuriPuppet.new()


class Meteor:
	extends KarakuriAbility

	func _pay() -> bool:
		actor.mana -= 4
		return true

	func _refund() -> void:
		actor.mana += 4


## The server lets nobody aim behind the hill, which lies to the north.
class Sight:
	extends KarakuriTargeter

	func _check_targets(targets: Array[Dictionary]) -> bool:
		return targets[0].point.z > -3.0


func _init(has_model: bool) -> void:
	var collision := CollisionShape3D.new()
	collision.shape = SphereShape3D.new()
	add_child(collision)
	if has_model:
		_add_model()
	puppet.name = "Puppet"
	puppet.animset = load("res://arena/knight.animset.toml")
	add_child(puppet)
	caster.name = "Caster"
	caster.abilities = [_swing(), _meteor(), _beam()]
	caster.puppet = ^"../Puppet"
	caster.follows_input = true
	caster.networked = true
	add_child(caster)


func hurt(damage: int) -> void:
	health -= damage


func flash() -> void:
	has_flashed = true


## With a method key, which gives its puppet a cue row that the server's lacks.
func _add_model() -> void:
	var model: Node = load("res://model/knight.glb").instantiate()
	var slash: Animation = model.get_node("AnimationPlayer").get_animation("slash")
	if slash.find_track("..", Animation.TYPE_METHOD) < 0:
		var track := slash.add_track(Animation.TYPE_METHOD)
		slash.track_set_path(track, "..")
		slash.track_insert_key(track, 0.01, {method = &"flash", args = []})
	model.name = "Model"
	add_child(model)
	puppet.animator = ^"../Model/AnimationPlayer"


func _swing() -> KarakuriAbility:
	var arc := KarakuriTargeter.new()
	arc.shape = KarakuriTargeter.SHAPE_RADIUS
	arc.range = 1.5
	arc.radius = 1.0
	arc.reticle = RING
	var swing := SwordSwing.new()
	swing.name = &"swing"
	swing.action = &"attack"
	swing.targeters = [arc]
	return swing


func _meteor() -> KarakuriAbility:
	var spot := Sight.new()
	spot.name = &"meteor_spot"
	spot.shape = KarakuriTargeter.SHAPE_GROUND
	spot.range = 8.0
	var meteor := Meteor.new()
	meteor.name = &"meteor"
	meteor.tree = METEOR
	meteor.cooldown = 600.0
	meteor.targeters = [spot]
	return meteor


func _beam() -> KarakuriAbility:
	var line := KarakuriTargeter.new()
	line.replicated = true
	line.produces_on_authority = true
	line.reticle = RING
	var beam := KarakuriAbility.new()
	beam.name = &"beam"
	beam.targeters = [line]
	return beam
