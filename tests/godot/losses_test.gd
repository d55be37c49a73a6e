extends "caster_suite.gd"
## What a game must not lose at the end of an ability, in a pool, or by a patch.

const DYING := """[vars]
health = 3
[[state]]
path = "Chase"
tasks = [{ task = "loop", clip = "walk" }]
transitions = [{ on = "tick", if = "vars.health <= 0", to = "Dead" }]
[[state]]
path = "Dead"
final = true
tasks = [{ task = "play", clip = "slash", hold_pose = true }]
"""


class Beam:
	extends Spell

	func _activate() -> bool:
		var aim := wait_target(CONFIRM_CUSTOM_MULTI)
		aim.connect(func(_targets: Array) -> void: suite.note("hit"))
		for pulse in 2:
			await wait(0.25)
			confirm_task(aim)
		return true


class Volley:
	extends Spell
	@export_storage var shots := 0

	func _activate() -> bool:
		return await _restored()

	func _restored() -> bool:
		await wait_target()
		suite.note("%d shots" % shots)
		return true


func test_a_beams_last_confirm_is_delivered_before_its_end() -> void:
	add_caster([aimed(Beam.new(), &"beam")]).activate(&"beam")
	run(1.0)
	expect_heard(["hit", "hit", "beam ended"])


func test_a_state_with_a_cooldown_does_not_run_twice_in_a_row() -> void:
	var wait := '{ task = "wait", seconds = 0.5 }'
	var tree := new_tree(state("Summon", wait, "cooldown = 3") + state("Chill", wait))
	tree.state_entered.connect(func(path: StringName) -> void: note(path))
	add_child(tree)
	tick(tree, 70)
	expect_heard(["Summon", "Chill", "Chill"])


func test_an_enemy_from_a_pool_leaves_its_death_pose() -> void:
	for frames_dead: int in [5, 45]:
		var enemy := add_model()
		var its_puppet := add_puppet()
		var tree := add_tree(DYING, enemy)
		tree.set_var("health", 0)
		for frame in frames_dead:
			tick(tree)
			its_puppet.advance(TICK)
		remove_child(enemy)
		add_child(enemy)
		tree.restart()
		its_puppet.advance(0.25)
		equal([tree.get_state(), its_puppet.get_clip()], [&"Chase", &"walk"])
		equal(body.position.y, ramp("walk", 0.0).y)


func test_a_load_keeps_the_abilities_that_a_patch_has_added() -> void:
	var all: Array[KarakuriAbility] = [named(Nap.new(), &"old"), named(Nap.new(), &"lost")]
	add_caster(all).revoke(&"lost")
	var bytes := KarakuriWorld.save(hero)
	hero.free()
	all.append(named(Nap.new(), &"new"))
	add_caster(all)
	expect_error("the caster starts with it")
	check(KarakuriWorld.load(hero, bytes))
	equal(caster.get_granted(), [&"old", &"new"])


func test_a_renamed_ability_goes_on_with_its_variables_and_its_aim() -> void:
	# The save is of a "volley" that is aiming, with 2 shots.
	var bytes: PackedByteArray = load("res://tests/files/save_v1_volley.tres").get_meta("bytes")
	add_caster([aimed(Volley.new(), &"salvo", {formerly = ["volley"]})])
	expect_error('the ability "volley" is now "salvo"')
	expect_error('the targeter "volley" is now "salvo"')
	check(KarakuriWorld.load(hero, bytes))
	caster.confirm()
	expect_heard(["2 shots", "salvo ended"])
