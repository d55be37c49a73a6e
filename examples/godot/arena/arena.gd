extends Node3D
## The arena: the score, and going back in time by snapshots and saves.
##
## karakuri keeps what its nodes do. The game keeps the rest, beside each snapshot and in each save.

signal announced(text: String)

const Player := preload("player.gd")
const Stands := preload("stands.gd")
const FRAMES_PER_MOMENT := 4
const MAX_MOMENTS := 75
const REWIND_SPEED := 2
const CAMERA_OFFSET := Vector3(0.0, 5.4, 10.8)

@export var save_path := "user://arena.save"

var frame := 0
var knockouts := 0
var is_rewinding := false
## Each is a snapshot, and the game's own state.
var _moments: Array[Array] = []

@onready var player: Player = $Ring/Player
@onready var stands: Stands = $Ring/Stands
@onready var _fighters: Array[Node] = $Ring.find_children("*", "CharacterBody3D", false)


func _ready() -> void:
	for guard in get_tree().get_nodes_in_group("guard"):
		guard.fell.connect(_on_knockout)
	player.fell.connect(announced.emit.bind("You are down. Hold R to rewind."))


func _physics_process(_delta: float) -> void:
	is_rewinding = Input.is_action_pressed("rewind")
	get_tree().paused = is_rewinding
	if is_rewinding:
		_go_back()
	elif not player.is_down():
		frame += 1
		if frame % FRAMES_PER_MOMENT == 0:
			_remember()


func _process(_delta: float) -> void:
	var focus := player.position * 0.6 + Vector3(0.0, 1.1, -1.8)
	# It rises to look over the near stands.
	var rise := Vector3.UP * maxf(player.position.z - 1.0, 0.0)
	$Camera.look_at_from_position(focus + CAMERA_OFFSET + rise, focus)
	stands.show_time(frame / 60.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("save"):
		announced.emit("Saved" if _save() else "It could not be saved.")
	elif event.is_action_pressed("load"):
		announced.emit("Loaded" if _load() else "There is no save to load.")


func _on_knockout() -> void:
	knockouts += 1
	stands.crowd.send_all(&"knockout")
	announced.emit("Knockout!")


func _remember() -> void:
	var is_full := _moments.size() == MAX_MOMENTS
	var snapshot: KarakuriSnapshot = _moments.pop_front()[0] if is_full else KarakuriSnapshot.new()
	snapshot.take()
	_moments.append([snapshot, _keep()])


func _go_back() -> void:
	if _moments and Engine.get_physics_frames() % (FRAMES_PER_MOMENT / REWIND_SPEED) == 0:
		var moment: Array = _moments.pop_back() if _moments.size() > 1 else _moments[0]
		moment[0].restore()
		_put_back(moment[1])


func _save() -> bool:
	var file := FileAccess.open(save_path, FileAccess.WRITE)
	if file:
		file.store_var([KarakuriWorld.save(self), _keep()])
	return file != null


func _load() -> bool:
	var file := FileAccess.open(save_path, FileAccess.READ)
	var saved: Variant = file.get_var() if file else null
	if not saved is Array or not KarakuriWorld.load(self, saved[0]):
		return false
	_put_back(saved[1])
	_moments.clear()
	return true


func _keep() -> Array:
	return [frame, knockouts, _fighters.map(func(fighter: Node) -> Array: return fighter.keep())]


func _put_back(kept: Array) -> void:
	frame = kept[0]
	knockouts = kept[1]
	for at in _fighters.size():
		_fighters[at].put_back(kept[2][at])
	stands.show_all()
