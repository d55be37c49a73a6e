extends "suite.gd"


func test_signals_come_in_time_order_with_their_arguments() -> void:
	var puppet := add_puppet(cue("walk", 0.25, 7, 'end = 0.5\nname = "hit"'))
	puppet.started.connect(func(clip: StringName) -> void: note("started " + clip))
	puppet.cue.connect(
		func(flag: int, id: StringName, n: int) -> void: note("%d %s %d" % [flag, id, n])
	)
	puppet.window_closed.connect(
		func(flag: int, id: StringName) -> void: note("/%d %s" % [flag, id])
	)
	puppet.looped.connect(func(clip: StringName, n: int) -> void: note("looped %s %d" % [clip, n]))
	puppet.loop("walk")
	puppet.advance(0.3)
	check(puppet.is_window_open(7))
	puppet.advance(0.8)
	check(not puppet.is_window_open(7))
	expect_heard(["started walk", "7 hit 1", "/7 hit", "looped walk 1"])
	puppet.advance(3.0)
	expect_heard(["7 hit 3", "/7 hit", "looped walk 3"])
	equal([puppet.get_cue_count(7), puppet.get_cue_total(7)], [3, 4])


func test_a_cue_on_the_last_instant_is_raised_once_before_the_finish() -> void:
	var puppet := add_puppet(cue("slash", 0.5, 1))
	note_cues(puppet)
	note_endings(puppet)
	puppet.once("slash")
	for frame in 60:
		puppet.advance(1.0 / 60.0)
	expect_heard(["1", "1 finished"])
	check(puppet.is_shot_finished())


func test_a_clip_that_fades_in_raises_its_cue_at_zero_and_one_that_fades_out_none() -> void:
	var puppet := add_puppet(cue("walk", 0.0, 1) + cue("idle", 0.2, 2))
	note_cues(puppet)
	puppet.loop("idle")
	puppet.advance(0.1)
	puppet.loop("walk", 0.9)
	puppet.advance(0.0)
	puppet.advance(0.5)
	expect_heard(["1"])


func test_the_handler_of_a_cue_may_pause_or_play_and_no_cue_is_lost_or_doubled() -> void:
	var puppet := add_puppet(cue("walk", 0.1, 1) + cue("walk", 0.2, 2) + cue("slash", 0.0, 3))
	note_cues(puppet)
	puppet.cue.connect(
		func(flag: int, _name: StringName, _count: int) -> void:
			if flag == 1:
				puppet.paused = true
			elif flag == 2:
				puppet.once("slash")
	)
	puppet.loop("walk")
	puppet.advance(0.3)
	puppet.advance(0.3)
	expect_heard(["1", "2"])
	puppet.paused = false
	puppet.advance(0.3)
	puppet.advance(0.3)
	expect_heard(["3"])
	near(body.position, ramp("walk", 0.4))


func test_a_one_shot_ends_once_however_it_ends() -> void:
	var puppet := add_puppet()
	note_endings(puppet)
	equal([puppet.once("walk"), puppet.once("slash")], [1, 2])
	puppet.advance(0.1)
	check(not puppet.stop_once(1))
	check(puppet.stop_once(2))
	puppet.once("slash")
	puppet.advance(1.0)
	puppet.once("wave")
	puppet.advance(0.1)
	puppet.free()
	expect_heard(["1 interrupted", "2 interrupted", "3 finished", "4 interrupted"])


func test_a_one_shot_can_be_awaited() -> void:
	var puppet := add_puppet()
	puppet.update_mode = KarakuriPuppet.UPDATE_PHYSICS
	puppet.loop("idle")
	var start := Engine.get_physics_frames()
	var id := puppet.once("slash")
	equal(puppet.get_layer(), KarakuriPuppet.LAYER_ONCE)
	equal(await puppet.shot_ended, [id, true])
	equal(
		[Engine.get_physics_frames() - start, puppet.get_layer()], [30, KarakuriPuppet.LAYER_LOOP]
	)
	puppet.clear_loop()
	equal([puppet.get_layer(), puppet.get_clip()], [KarakuriPuppet.LAYER_NONE, &""])


func test_a_handler_may_queue_the_character_for_freeing() -> void:
	var puppet := add_puppet(cue("walk", 0.0, 1, "end = 0.9"))
	puppet.update_mode = KarakuriPuppet.UPDATE_PHYSICS
	note_endings(puppet)
	puppet.window_closed.connect(note.bind("closed").unbind(2))
	puppet.cue.connect(puppet.get_parent().queue_free.unbind(3))
	puppet.once("walk")
	await frames(3)
	check(not is_instance_valid(puppet))
	expect_heard(["closed", "1 interrupted"])


func test_a_handler_may_free_the_character_at_once() -> void:
	var puppet := add_puppet(cue("walk", 0.0, 1) + cue("walk", 0.01, 2))
	puppet.update_mode = KarakuriPuppet.UPDATE_PHYSICS
	note_cues(puppet)
	puppet.cue.connect(
		func(_flag: int, _name: StringName, _n: int) -> void: body.get_parent().free()
	)
	puppet.once("walk")
	note_endings(puppet)
	await frames(3)
	check(not is_instance_valid(puppet))
	expect_heard(["1", "1 interrupted"])


func test_a_method_track_may_free_the_character() -> void:
	var model := add_model()
	player.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	var key := {"method": "emit_signal", "args": ["renamed"]}
	add_track(player.get_animation("walk"), Animation.TYPE_METHOD, "..", {0.1: key})
	renamed.connect(func() -> void: model.free())
	var puppet := add_puppet(cue("walk", 0.2, 1))
	note_cues(puppet)
	puppet.loop("walk")
	puppet.advance(0.5)
	check(not is_instance_valid(puppet))
	expect_heard([])


func test_a_handler_may_swap_the_animset() -> void:
	var intents := '[intents]\n"move" = "%s"\n'
	var puppet := add_puppet(intents % "walk" + cue("walk", 0.1, 1) + cue("walk", 0.2, 2))
	note_cues(puppet)
	puppet.cue.connect(
		func(_flag: int, _name: StringName, _count: int) -> void:
			puppet.animset = KarakuriAnimset.from_text(intents % "wave")
			equal(puppet.resolve_intent("move/fast"), &"wave")
	)
	puppet.loop_intent("move/fast")
	puppet.advance(0.5)
	expect_heard(["1", "2"])
	near(body.position, ramp("wave", 0.5))


func test_an_intent_with_no_clip_finishes_in_the_next_advance() -> void:
	var puppet := add_puppet()
	note_endings(puppet)
	puppet.once_intent("act/unheard_of")
	puppet.advance(0.0)
	expect_heard(["1 finished"])


func test_a_server_needs_no_model() -> void:
	var puppet := add_puppet("[clips]\nslash = 0.8\n" + cue("slash", 0.3, 1), ^"")
	puppet.once("slash")
	puppet.advance(0.3)
	equal([puppet.get_cue_count(1), body.position], [1, Vector3.ZERO])


func test_bad_input_is_refused_by_name_and_changes_nothing() -> void:
	var puppet := add_puppet(BLEND)
	puppet.loop("walk")
	puppet.advance(0.25)
	expect_error('loop: its animset has no clip "wlak"')
	puppet.loop("wlak")
	expect_error("once: fade is NaN")
	equal(puppet.once("slash", NAN), 0)
	expect_error("loop: rate is NaN")
	puppet.loop("idle", 0.0, NAN)
	expect_error("a blend can only loop")
	puppet.once("move")
	expect_error("set_blend: value is inf")
	puppet.set_blend("move", INF)
	expect_error("speed: speed is -1")
	puppet.speed = -1.0
	expect_error("advance: dt is -0.5")
	puppet.advance(-0.5)
	puppet.advance(0.25)
	near(body.position, ramp("walk", 0.5))


func test_cues_and_windows_are_found_by_name() -> void:
	var puppet := add_puppet('[[cue]]\nname = "hit"\nclip = "walk"\ntime = 0.2\nend = 0.4')
	puppet.loop("walk")
	for expected: Array in [[0, false], [1, true], [0, false]]:
		puppet.advance(0.15)
		equal([puppet.get_named_cue_count("hit"), puppet.is_named_window_open("hit")], expected)
