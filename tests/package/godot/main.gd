extends Node
## A binder that waits, and then has a puppet play a clip from a file.

enum State { WAIT, TURN }

var _binder := KarakuriBinder.new()
var _puppet := KarakuriPuppet.new()


func _ready() -> void:
	_puppet.animset = load("res://robot.animset.toml")
	add_child(_puppet)
	_binder.set_states(State)
	_binder.bind(State.WAIT, func() -> void: _binder.request_after(State.TURN, 0.5))
	_binder.bind(State.TURN, _enter_turn)
	_binder.update_mode = KarakuriBinder.UPDATE_PHYSICS
	add_child(_binder)


func _enter_turn() -> void:
	_puppet.loop("turn")
	print("the puppet plays ", _puppet.get_clip())
	get_tree().quit()
