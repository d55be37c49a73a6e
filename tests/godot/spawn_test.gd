extends "caster_suite.gd"
## Loads into characters that the game has spawned again, and beside the game's own state.

const NPC := '[vars]\nnumber = 0\nfoe = { type = "object" }\n[[state]]\npath = "A"\n'

var charges := 0


class Recharge:
	extends Spell

	func _activate() -> bool:
		while suite.charges < 2:
			await wait(0.5)
			suite.charges += 1
		return true

	func _restored() -> bool:
		return await _activate()


class Reader:
	extends KarakuriTask

	func _restored(_was_awaiting: bool) -> Status:
		actor.note("task %d" % actor.charges)
		return Status.RUNNING


class Sight:
	extends KarakuriTargeter

	func _restored() -> void:
		Engine.get_meta("suite").note("targeter %d" % Engine.get_meta("suite").charges)


func _scene(title: String) -> PackedScene:
	var npc := Node2D.new()
	npc.name = title
	npc.add_child(new_tree(NPC), true)
	npc.get_child(0).owner = npc
	var scene := PackedScene.new()
	scene.pack(npc)
	npc.free()
	ResourceSaver.save(scene, "user://%s.tscn" % title)
	return load("user://%s.tscn" % title)


## Adds a camp with one instance of each scene. The instances are numbered from `first`.
func _add_camp(scenes: Array, first := 0) -> Node:
	var camp := Node.new()
	add_child(camp)
	for scene: PackedScene in scenes:
		camp.add_child(scene.instantiate())
		camp.get_child(-1).get_child(0).set_var("number", first + camp.get_child_count() - 1)
	return camp


func _numbers(camp: Node) -> Array:
	return camp.get_children().map(func(it: Node) -> int: return it.get_child(0).get_var("number"))


func test_spawned_characters_are_found_by_their_order() -> void:
	var wolf := _scene("Wolf")
	var bear := _scene("Bear")
	var camp := _add_camp([wolf, wolf, bear, wolf, bear, wolf], 10)
	camp.get_child(0).free()
	camp.get_child(4).name = "Chief"
	camp.get_child(0).get_child(0).set_var("foe", camp.get_child(3))
	var bytes := KarakuriWorld.save(camp)
	camp.free()
	camp = _add_camp([bear, bear, wolf, wolf, wolf])
	camp.get_child(3).name = "Chief"
	check(KarakuriWorld.load(camp, bytes))
	equal(_numbers(camp), [12, 14, 11, 15, 13])
	equal(camp.get_child(2).get_child(0).get_var("foe"), camp.get_child(1))


func test_a_character_that_still_lives_keeps_its_own_state() -> void:
	var wolf := _scene("Wolf")
	var camp := _add_camp([wolf, wolf, wolf], 10)
	var bytes := KarakuriWorld.save(camp)
	var lost := str(camp.get_path_to(camp.get_child(1).get_child(0)))
	camp.get_child(1).free()
	camp.get_child(1).get_child(0).set_var("number", 0)
	expect_error("no instance was given for it")
	equal(KarakuriWorld.load(camp, bytes), false)
	equal([_numbers(camp), Array(KarakuriWorld.get_missed_nodes())], [[10, 12], [lost]])
	camp.add_child(wolf.instantiate())
	check(KarakuriWorld.load(camp, bytes))
	equal([_numbers(camp), KarakuriWorld.get_missed_nodes().size()], [[10, 12, 11], 0])


func test_a_node_that_a_patch_has_taken_from_a_scene_fails_no_load() -> void:
	var camp := _add_camp([_scene("Wolf")])
	var bytes := KarakuriWorld.save(camp)
	camp.get_child(0).get_child(0).free()
	expect_error("no instance was given for it")
	check(KarakuriWorld.load(camp, bytes))
	equal(Array(KarakuriWorld.get_missed_nodes()), ["Wolf/KarakuriTree"])


func test_a_crowd_that_only_one_side_has_gives_one_warning() -> void:
	var without := KarakuriWorld.save(self)
	var crowd := KarakuriCrowd.new()
	crowd.asset = KarakuriTreeAsset.from_text(NPC)
	crowd.count = 500
	add_child(crowd, true)
	var with := KarakuriWorld.save(self)
	expect_error("stays as it is (and 499 more like it)")
	check(KarakuriWorld.load(self, without))
	crowd.free()
	expect_error("(and 499 more like it)")
	KarakuriWorld.load(self, with)
	equal(Array(KarakuriWorld.get_missed_nodes()), ["KarakuriCrowd"])


func test_a_renamed_state_of_a_binder_is_found_by_its_former_name() -> void:
	var binder := KarakuriBinder.new()
	add_child(binder)
	binder.set_states({IDLE = 0, RUN = 1})
	binder.request(1)
	tick(binder)
	var bytes := KarakuriWorld.save(binder)
	binder.set_states({IDLE = 0, WALK = 1, SPRINT = 2})
	binder.add_former_state_name(2, "RUN")
	expect_error('is now "SPRINT"')
	check(KarakuriWorld.load(binder, bytes))
	equal(binder.get_state(), 2)


func test_the_game_may_put_its_own_state_back_after_a_restore() -> void:
	KarakuriWorld.register_script("reader", Reader)
	var tree := add_tree(state("A", '{ task = "reader" }'))
	var sight := targeter(KarakuriTargeter.SHAPE_LINE, {}, Sight.new())
	add_caster([named(Recharge.new(), &"r"), named(KarakuriAbility.new(), &"aim")])
	var aiming := named(KarakuriAbility.new(), &"aim")
	aiming.targeters = [sight]
	caster.grant(aiming)
	caster.activate(&"r")
	caster.activate(&"aim")
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	var bytes := KarakuriWorld.save(self)
	for restore: Callable in [snapshot.restore, KarakuriWorld.load.bind(self, bytes)]:
		run(1.5)
		heard = []
		restore.call()
		charges = 0
		tick(tree)
		run(1.5)
		heard.sort()
		expect_heard(["r ended", "targeter 0", "task 0"])
		equal(charges, 2)
