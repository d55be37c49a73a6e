class_name Blink
extends KarakuriTask

@export var seconds := 0.5


func _enter() -> Status:
	actor.modulate = Color.RED
	await actor.get_tree().create_timer(seconds).timeout
	actor.modulate = Color.ORANGE
	return Status.RUNNING


func _exit() -> void:
	actor.modulate = Color.WHITE
