extends "suite.gd"
## Reads the animated property, and finds it where the pose says and where arithmetic says.


func expect_body(puppet: KarakuriPuppet, expected: Vector3) -> void:
	near(body.position, expected)
	near(body.position, position_of(puppet.get_pose()))


func position_of(pose: Array[Dictionary]) -> Vector3:
	var sum := Vector3.ZERO
	for entry in pose:
		sum += ramp(entry.clip, entry.time) * entry.weight
	return sum


func test_in_a_loop_and_across_a_wrap_or_a_turn() -> void:
	var puppet := add_puppet()
	for clip: String in RAMPS:
		puppet.loop(clip)
		puppet.advance(0.2)
		puppet.loop(clip)
		puppet.advance(0.1)
		expect_body(puppet, ramp(clip, 0.3))
		puppet.advance(RAMPS[clip][0] - 0.2)
		expect_body(puppet, ramp(clip, 0.9 if clip == "wave" else 0.1))


func test_a_held_one_shot_shows_its_end_whatever_the_loop_mode() -> void:
	var puppet := add_puppet()
	for clip: String in RAMPS:
		puppet.once(clip)
		puppet.advance(5.0)
		expect_body(puppet, ramp(clip, RAMPS[clip][0]))


func test_just_before_a_wrap_whatever_the_loop_mode() -> void:
	var puppet := add_puppet()
	for clip: String in RAMPS:
		for gap: float in [1e-3, 1e-4, 5e-5, 3e-5, 1e-5, 1e-6]:
			puppet.clear_loop()
			puppet.loop(clip, 0.0, 1.0, RAMPS[clip][0] - gap)
			puppet.advance(0.0)
			expect_body(puppet, ramp(clip, RAMPS[clip][0] - gap))


func test_in_a_blend() -> void:
	var puppet := add_puppet(BLEND)
	puppet.loop("move")
	puppet.set_blend("move", 0.25)
	puppet.advance(0.875)
	expect_body(puppet, ramp("idle", 1.0).lerp(ramp("walk", 0.5), 0.25))
	equal([puppet.get_clip(), puppet.get_blend("move")], [&"idle", 0.25])


func test_in_a_fade_the_weights_do_not_lag() -> void:
	var puppet := add_puppet()
	puppet.loop("idle")
	puppet.advance(0.5)
	puppet.loop("walk", 0.4)
	for step: float in [0.1, 0.2, 0.3, 0.4]:
		puppet.advance(0.1)
		expect_body(puppet, ramp("idle", 0.5 + step).lerp(ramp("walk", step), step / 0.4))


func test_a_fade_outlasts_the_clip_that_fades_out() -> void:
	var puppet := add_puppet()
	puppet.loop("idle")
	puppet.once("slash", 0.0, 1.0)
	puppet.advance(0.25)
	puppet.advance(0.5)
	expect_body(puppet, ramp("slash", 0.5).lerp(ramp("idle", 0.25), 0.25))


func test_after_a_restart() -> void:
	var puppet := add_puppet()
	puppet.once("walk")
	puppet.advance(0.6)
	puppet.once("walk")
	puppet.advance(0.1)
	expect_body(puppet, ramp("walk", 0.1))


func test_a_restart_with_a_fade_shows_one_clip_twice() -> void:
	var puppet := add_puppet()
	puppet.once("walk")
	puppet.advance(0.6)
	puppet.once("walk", 0.4)
	puppet.advance(0.1)
	expect_body(puppet, ramp("walk", 0.7).lerp(ramp("walk", 0.1), 0.25))


func test_from_an_offset_and_at_a_rate() -> void:
	var puppet := add_puppet()
	puppet.loop("idle", 0.0, 2.0, 1.25)
	puppet.advance(0.1)
	expect_body(puppet, ramp("idle", 1.45))
	puppet.once("wave", 0.0, 0.0, 0.5, 0.5)
	puppet.advance(0.2)
	expect_body(puppet, ramp("wave", 0.6))


func test_paused_and_at_speed_zero() -> void:
	var puppet := add_puppet()
	puppet.loop("idle")
	puppet.advance(0.5)
	puppet.paused = true
	puppet.advance(0.5)
	await frames(2)
	expect_body(puppet, ramp("idle", 0.5))
	puppet.paused = false
	puppet.speed = 0.0
	puppet.advance(0.5)
	expect_body(puppet, ramp("idle", 0.5))
	puppet.loop("walk")
	puppet.advance(0.5)
	expect_body(puppet, ramp("walk", 0.0))
	puppet.speed = 0.5
	puppet.advance(0.5)
	expect_body(puppet, ramp("walk", 0.25))


func test_under_any_sequence_of_calls() -> void:
	var puppet := add_puppet(BLEND)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	puppet.loop("move")
	for step in 3000:
		var clip: String = RAMPS.keys()[random.randi() % RAMPS.size()]
		var fade := random.randf() * (random.randi() % 3)
		match random.randi() % 8:
			0:
				puppet.loop(clip, fade, random.randf() * 2.0, KarakuriPuppet.START_RANDOM)
			1:
				puppet.loop("move", fade)
			2:
				puppet.once(clip, fade, random.randf(), 1.0, 0.0, step % 2 == 0)
			3:
				puppet.set_blend("move", random.randf())
			4:
				puppet.stop_once()
		puppet.advance(random.randf() * 0.2)
		near(body.position, position_of(puppet.get_pose()))


func test_swapping_two_clips_for_an_hour_keeps_the_pose_and_the_memory_bounded() -> void:
	var puppet := add_puppet()
	var objects := 0.0
	var longest := 0
	for frame in 60 * 60 * 60:
		puppet.loop("idle" if frame % 2 == 0 else "walk", 10.0)
		puppet.advance(1.0 / 60.0)
		if frame == 600:
			objects = Performance.get_monitor(Performance.OBJECT_COUNT)
		if frame % 601 == 0:
			longest = maxi(longest, puppet.get_pose().size())
	check(longest in range(2, 7))
	equal(Performance.get_monitor(Performance.OBJECT_COUNT), objects)
	near(body.position, position_of(puppet.get_pose()))


func test_off_screen_time_and_cues_go_on_and_no_pose_is_asked_for() -> void:
	var puppet := add_puppet(cue("walk", 0.25, 1))
	puppet.update_mode = KarakuriPuppet.UPDATE_PHYSICS
	note_cues(puppet)
	var hidden := player.get_child(0, true)
	for mixer: AnimationMixer in [player, hidden, hidden.get_child(0)]:
		mixer.mixer_applied.connect(note.bind("pose"))
	puppet.loop("walk")
	await frames(1)
	expect_heard(["pose"])
	puppet.on_screen = false
	await frames(29)
	expect_heard(["1"])
	near(puppet.get_time(), 0.5)
	near(body.position, ramp("walk", 1.0 / 60.0))
	puppet.on_screen = true
	expect_body(puppet, ramp("walk", 0.5))


func test_a_notifier_decides_what_is_on_screen_after_the_first_pose() -> void:
	var notifier := VisibleOnScreenNotifier3D.new()
	add_child(notifier)
	var puppet := add_puppet()
	puppet.screen_notifier = notifier.get_path()
	puppet.loop("walk")
	puppet.advance(0.1)
	puppet.advance(0.1)
	check(not puppet.on_screen)
	near(body.position, ramp("walk", 0.1))
	# Nothing is drawn without a display, so the test speaks for the renderer.
	notifier.screen_entered.emit()
	puppet.advance(0.1)
	notifier.screen_exited.emit()
	puppet.advance(0.1)
	near(body.position, ramp("walk", 0.3))
	puppet.screen_notifier = ^""
	puppet.advance(0.1)
	near(body.position, ramp("walk", 0.5))
