extends "caster_suite.gd"
## Plays the arena through its input actions.

const Arena := preload("res://arena/arena.gd")

var _arena: Arena


func _enter_arena() -> void:
	_arena = load("res://arena/arena.tscn").instantiate()
	_arena.save_path = "user://arena_test.save"
	add_child(_arena)
	caster = _arena.player.caster
	await frames(2)


func _hold(action: StringName, count: int) -> void:
	Input.action_press(action)
	await frames(count)
	Input.action_release(action)


func _until(condition: Callable) -> void:
	for frame in 900:
		if condition.call():
			return
		await frames(1)
	check(false, "what is waited for")


func _healths() -> Array:
	return get_tree().get_nodes_in_group("guards").map(func(it: Node) -> int: return it.health)


func _scene_as_text() -> String:
	var lines := [_arena.frame, _arena.player.keep(), caster.describe(), reticles().size()]
	lines.append(_arena.stands.crowd.get_agents_in("Cheer"))
	for guard in get_tree().get_nodes_in_group("guards"):
		lines.append([guard.keep(), guard.get_node("Brain").get_state(), guard.puppet.get_pose()])
	return str(lines)


func test_the_player_walks_casts_and_knocks_a_guard_out() -> void:
	await _enter_arena()
	check(_arena.stands.crowd.count > 3000 and _arena.find_children("*").size() < 200)
	await _hold(&"right", 30)
	check(_arena.player.position.x > 1.5)
	press(&"meteor")
	equal(reticles().size(), 1)
	press(&"cancel")
	await frames(1)
	equal([reticles().size(), caster.get_cooldown(&"meteor")], [0, 0.0])
	press(&"meteor")
	await frames(10)
	check(reticles()[0].position.distance_to(_arena.player.nearest_guard().position) < 0.2)
	press(&"attack")
	await _until(func() -> bool: return 2 in _healths())
	await _until(func() -> bool: return _arena.player.health < 12)
	var swing_until_knockout := func() -> bool:
		press(&"attack")
		return _arena.knockouts > 0
	await _until(swing_until_knockout)
	await frames(40)
	check(_arena.stands.crowd.get_agents_in("Cheer").size() > 2000, "the crowd's cheer")


func test_the_guards_share_their_target_and_attack_two_at_a_time() -> void:
	await _enter_arena()
	var brains := _arena.find_children("Brain")
	var attacks := func(brain: KarakuriTree) -> bool:
		return brain.get_state() in [&"Fight/Attack", &"Fight/Chase"]
	var counts := {}
	var attackers := {}
	for frame in 480:
		await frames(1)
		counts[brains.filter(attacks).size()] = true
		for brain: Node in brains.filter(attacks):
			attackers[brain] = true
	equal(counts.keys().max(), 2)
	check(attackers.size() > 2, "they take turns")
	check(brains.all(func(it: Node) -> bool: return it.get_var("shared.target") == _arena.player))


func test_the_rewind_key_takes_a_meteor_back() -> void:
	await _enter_arena()
	press(&"meteor")
	await frames(30)
	press(&"attack")
	var history := {}
	while 2 not in _healths() and _arena.frame < 200:
		await frames(1)
		history[_arena.frame] = _scene_as_text()
	check(2 in _healths())
	await _hold(&"rewind", 6)
	equal(_scene_as_text(), history[_arena.frame])
	await _hold(&"rewind", 16)
	check(_arena.frame < 30 and 2 not in _healths() and reticles().size() == 1)
	await frames(1)
	press(&"attack")
	await _until(func() -> bool: return 2 in _healths())


func test_a_save_loads_into_a_new_game() -> void:
	await _enter_arena()
	await _until(func() -> bool: return _arena.player.health < 12)
	press(&"meteor")
	press(&"save")
	var saved := _scene_as_text()
	_arena.free()
	await _enter_arena()
	press(&"load")
	equal(_scene_as_text(), saved)
	press(&"attack")
	await _until(func() -> bool: return 2 in _healths())


func test_the_keys_on_the_screen_are_the_input_maps() -> void:
	await _enter_arena()
	var keys := {KEY_W: "forward", KEY_A: "left", KEY_S: "back", KEY_D: "right", KEY_Q: "meteor"}
	keys.merge({KEY_SPACE: "attack", KEY_ESCAPE: "cancel", KEY_R: "rewind"})
	keys.merge({KEY_F5: "save", KEY_F9: "load"})
	for key: Key in keys:
		var event := InputEventKey.new()
		event.physical_keycode = key
		check(event.is_action(keys[key]), keys[key])
		check(OS.get_keycode_string(key).left(3) in _arena.get_node("Hud/Keys").get_parsed_text())
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click)
	check(caster.is_active(&"swing") and caster.aim_mode == KarakuriCaster.AIM_MOUSE)
