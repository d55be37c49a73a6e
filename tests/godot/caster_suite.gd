extends "tree_suite.gd"
## Casters on a hero in 3D, and abilities whose bodies are the suite's own methods.

const RING := preload("res://addons/karakuri/reticles/ring_3d.tscn")
const SLASH := """clips = { idle = 1.0, slash = 0.5 }
intents = { attack = "slash" }
cue = [{ clip = "slash", time = 0.25, flag = 1, name = "hit" }]"""

var hero: Node3D
var caster: KarakuriCaster
var puppet: KarakuriPuppet


## Tells the suite what happens to it.
class Spell:
	extends KarakuriAbility
	var suite: Node:
		get:
			return Engine.get_meta("suite")

	func _ended(was_cancelled: bool) -> void:
		suite.note("%s %s" % [name, "cancelled" if was_cancelled else "ended"])


## Aims, and notes where.
class Point:
	extends Spell
	@export var mode := CONFIRM_PLAYER

	func _activate() -> bool:
		var targets: Array[Dictionary] = await wait_target(mode)
		if targets:
			suite.note("at %s" % targets[0].point)
		return not targets.is_empty()

	func _restored() -> bool:
		return await _activate()


class Nap:
	extends Spell
	@export var seconds := 0.5

	func _activate() -> bool:
		return await wait(seconds)


func named(ability: KarakuriAbility, title: StringName, properties := {}) -> KarakuriAbility:
	ability.name = title
	for property: String in properties:
		ability.set(property, properties[property])
	return ability


## With a line of 5 m.
func aimed(ability: KarakuriAbility, title: StringName, properties := {}) -> KarakuriAbility:
	ability.targeters = [targeter(KarakuriTargeter.SHAPE_LINE, {range = 5.0, reticle = RING})]
	return named(ability, title, properties)


func targeter(shape: int, properties := {}, made := KarakuriTargeter.new()) -> KarakuriTargeter:
	made.shape = shape
	for property: String in properties:
		made.set(property, properties[property])
	return made


## Sets `hero`, `puppet` and `caster`, which is manual and aims along +X.
func add_caster(abilities: Array[KarakuriAbility], parent: Node = self) -> KarakuriCaster:
	hero = Node3D.new()
	hero.name = "Hero"
	puppet = KarakuriPuppet.new()
	puppet.name = "Puppet"
	puppet.update_mode = KarakuriPuppet.UPDATE_MANUAL
	puppet.animset = KarakuriAnimset.from_text(SLASH)
	hero.add_child(puppet)
	caster = new_caster(abilities)
	caster.puppet = ^"../Puppet"
	hero.add_child(caster)
	parent.add_child(hero, true)
	caster.aim_at(Vector3.RIGHT)
	return caster


func new_caster(abilities: Array[KarakuriAbility]) -> KarakuriCaster:
	var made := KarakuriCaster.new()
	made.name = "Caster"
	made.update_mode = KarakuriCaster.UPDATE_MANUAL
	made.abilities = abilities
	Engine.set_meta("suite", self)
	return made


## In the order of an update of the world.
func run(seconds: float) -> void:
	for frame in roundi(seconds / TICK):
		caster.update(TICK)
		puppet.advance(TICK)


func reticles() -> Array[Node]:
	return caster.get_children().filter(func(it: Node) -> bool: return it.visible)


func note_refusals() -> void:
	caster.ability_refused.connect(
		func(ability: StringName, refusal: int) -> void: note("%s refused %d" % [ability, refusal])
	)


func press(action: StringName) -> void:
	hold(action, true)
	hold(action, false)


func hold(action: StringName, is_down: bool) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = is_down
	Input.parse_input_event(event)
	Input.flush_buffered_events()
