extends "suite.gd"
## Random animations, and pairs of equal scenes to play them in.

const BONES: Array[String] = ["Hips", "Spine", "Head", "Leg"]
const PARENTS: Array[int] = [-1, 0, 1, 0]
## Binary fractions are exact, so that the engine and a puppet agree on which frame passes a key.
const STEP := 1.0 / 64

var random := RandomNumberGenerator.new()

var _sound := AudioStreamWAV.new()


class Prop:
	extends Node
	var number := 0.0
	var point := Vector2.ZERO
	var angle := 0.0
	var curve := 0.0
	var captured := 0.0
	var frame := -1
	var label := ""
	var calls: Array[int] = []

	func ring(which: int) -> void:
		calls.append(which)


func add_scene(library: AnimationLibrary, deterministic: bool) -> Node:
	var scene := Node3D.new()
	var skeleton := Skeleton3D.new()
	for bone in BONES.size():
		skeleton.add_bone(BONES[bone])
		skeleton.set_bone_parent(bone, PARENTS[bone])
		skeleton.set_bone_rest(bone, Transform3D(Basis(Vector3.UP, 0.2 * bone), Vector3.UP * bone))
	skeleton.reset_bone_poses()
	var face := MeshInstance3D.new()
	face.mesh = ArrayMesh.new()
	face.mesh.add_blend_shape("smile")
	face.mesh.emit_changed()
	face.set_blend_shape_value(0, 0.0)
	var other := _manual_player(AnimationLibrary.new())
	for title: String in ["open", "shut"]:
		other.get_animation_library("").add_animation(title, Animation.new())
	var main := _manual_player(library)
	main.deterministic = deterministic
	var nodes := {"Rig": skeleton, "Face": face, "Prop": Prop.new(), "Other": other, "Player": main}
	nodes.merge({"Speaker": AudioStreamPlayer.new(), "Box": Node3D.new()})
	for title: String in nodes:
		nodes[title].name = title
		scene.add_child(nodes[title])
	other.assigned_animation = &"open"
	var hand := Prop.new()
	hand.name = "Hand"
	nodes.Prop.add_child(hand)
	add_child(scene)
	return scene


func add_scene_puppet(scene: Node, animset := "") -> KarakuriPuppet:
	player = scene.get_node("Player")
	return add_puppet(animset)


## All that the clips can change.
func state_of(scene: Node) -> Dictionary:
	var skeleton: Skeleton3D = scene.get_node("Rig")
	var state := {"box": scene.get_node("Box").transform}
	for bone in BONES.size():
		state[BONES[bone]] = skeleton.get_bone_pose(bone)
	for property: String in [
		"number", "point", "angle", "curve", "captured", "frame", "label", "calls"
	]:
		state[property] = scene.get_node("Prop").get(property)
	state.hand = scene.get_node("Prop/Hand").number
	state.smile = scene.get_node("Face").get_blend_shape_value(0)
	state.other = scene.get_node("Other").assigned_animation
	state.sounds = scene.get_node("Speaker").stream != null
	return state


## Returns whether the scenes are the same.
func compare(expected_scene: Node, actual_scene: Node, when: String, ignored := []) -> bool:
	var expected := state_of(expected_scene)
	var actual := state_of(actual_scene)
	for key: String in expected:
		if key not in ignored and _gap(expected[key], actual[key]) > 0.002:
			check(false, "%s: %s == %s, not %s," % [when, key, expected[key], actual[key]])
			return false
	checks += 1
	return true


## A clip whose interpolated tracks are each there with the given chance.
func random_clip(length: float, loop_mode: int, chance: float) -> Animation:
	var clip := Animation.new()
	clip.length = length
	clip.loop_mode = loop_mode as Animation.LoopMode
	var tracks := []
	for path: String in ["Box"] + BONES.map(func(bone: String) -> String: return "Rig:" + bone):
		tracks.append([Animation.TYPE_POSITION_3D, path, _vector])
		tracks.append([Animation.TYPE_ROTATION_3D, path, _turn])
	tracks.append(
		[Animation.TYPE_SCALE_3D, "Rig:Head", func() -> Vector3: return _vector() / 4 + Vector3.ONE]
	)
	tracks.append([Animation.TYPE_BLEND_SHAPE, "Face:smile", random.randf])
	for path: String in ["Prop:number", "Prop/Hand:number"]:
		tracks.append([Animation.TYPE_VALUE, path, random.randf])
	tracks.append(
		[Animation.TYPE_VALUE, "Prop:point", func() -> Vector2: return Vector2(random.randf(), 1)]
	)
	tracks.append(
		[
			Animation.TYPE_BEZIER,
			"Prop:curve",
			func() -> Array: return [random.randf(), -0.02, 0.1, 0.02, 0.1]
		]
	)
	for entry: Array in tracks:
		if random.randf() < chance:
			var track := add_keys(clip, entry[0], entry[1], entry[2])
			clip.track_set_interpolation_type(track, random.randi_range(0, 2))
			clip.track_set_interpolation_loop_wrap(track, random.randf() < 0.5)
	return clip


## Adds the tracks that cannot be blended freely.
func add_keyed_tracks(clip: Animation) -> void:
	var angle := add_keys(
		clip, Animation.TYPE_VALUE, "Prop:angle", func() -> float: return random.randf() * TAU
	)
	clip.track_set_interpolation_type(angle, random.randi_range(3, 4))
	var captured := add_keys(clip, Animation.TYPE_VALUE, "Prop:captured", random.randf)
	clip.value_track_set_update_mode(captured, Animation.UPDATE_CAPTURE)
	var stepped := {
		"Prop:frame": random.randi_range.bind(0, 999),
		"Prop:label": func() -> String: return str(random.randi())
	}
	for path: String in stepped:
		if random.randf() < 0.8:
			var track := add_keys(clip, Animation.TYPE_VALUE, path, stepped[path])
			clip.value_track_set_update_mode(track, Animation.UPDATE_DISCRETE)
	var ring := func() -> Dictionary: return {"method": &"ring", "args": [random.randi() % 1000]}
	add_keys(clip, Animation.TYPE_METHOD, "Prop", ring)
	var play := func() -> StringName: return [&"open", &"shut"][random.randi() % 2]
	add_keys(clip, Animation.TYPE_ANIMATION, "Other", play)
	if _sound.data.is_empty():
		_sound.data = PackedByteArray(range(64))
	var sound := func() -> Dictionary:
		return {"stream": _sound, "start_offset": 0.0, "end_offset": 0.0}
	add_keys(clip, Animation.TYPE_AUDIO, "Speaker", sound)


## One key, or several. The first and the last frame often have one.
func add_keys(clip: Animation, type: int, path: String, value: Callable) -> int:
	var keys := {}
	for key in random.randi_range(1, 4):
		var inside := random.randi_range(0, int(clip.length * 32)) / 32.0
		keys[[0.0, clip.length, inside, inside][random.randi() % 4]] = value.call()
	return add_track(clip, type, path, keys)


func _manual_player(library: AnimationLibrary) -> AnimationPlayer:
	var made := AnimationPlayer.new()
	made.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	made.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	made.playback_auto_capture = false
	made.add_animation_library("", library)
	return made


func _vector() -> Vector3:
	return Vector3(random.randf(), random.randf(), random.randf())


func _turn() -> Quaternion:
	return Quaternion.from_euler(_vector())


func _gap(first: Variant, second: Variant) -> float:
	if first is Transform3D:
		var gaps := range(3).map(
			func(axis: int) -> float: return _gap(first.basis[axis], second.basis[axis])
		)
		return maxf(gaps.max(), _gap(first.origin, second.origin))
	if first is Vector2 or first is Vector3:
		return first.distance_to(second)
	if first is float:
		return absf(first - second)
	return 0.0 if first == second else 1.0
