extends Node2D
## A reticle for a [KarakuriTargeter] in 2D: a ring with the targeter's radius.

@export var valid_color := Color(0.4, 0.95, 0.75)
@export var invalid_color := Color(1.0, 0.35, 0.3)
## The ring's radius if the targeter's radius is smaller.
@export var least_radius := 8.0

var _radius := 0.0


func _aim_changed(targeter: KarakuriTargeter, _targets: Array[Dictionary], verdict: int) -> void:
	var can_confirm := verdict in [KarakuriTargeter.VERDICT_VALID, KarakuriTargeter.VERDICT_BEYOND]
	self_modulate = valid_color if can_confirm else invalid_color
	_radius = maxf(targeter.radius, least_radius)
	queue_redraw()


func _draw() -> void:
	draw_circle(Vector2.ZERO, _radius, Color(1, 1, 1, 0.2))
	draw_arc(Vector2.ZERO, _radius, 0.0, TAU, 64, Color.WHITE, 2.0, true)
