extends MeshInstance3D
## A reticle for a [KarakuriTargeter] in 3D: a ring with the targeter's radius, flat on the hit.

@export var valid_color := Color(0.4, 0.95, 0.75)
@export var invalid_color := Color(1.0, 0.35, 0.3)
## The ring's radius if the targeter's radius is smaller.
@export var least_radius := 0.25


func _aim_changed(targeter: KarakuriTargeter, targets: Array[Dictionary], verdict: int) -> void:
	var can_confirm := verdict in [KarakuriTargeter.VERDICT_VALID, KarakuriTargeter.VERDICT_BEYOND]
	material_override.set_shader_parameter("color", valid_color if can_confirm else invalid_color)
	var normal: Vector3 = targets[0].get("normal", Vector3.ZERO) if targets else Vector3.ZERO
	quaternion = Quaternion(Vector3.UP, normal.normalized()) if normal else Quaternion.IDENTITY
	scale = Vector3.ONE * maxf(targeter.radius, least_radius)
