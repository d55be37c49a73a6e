// Tiles of one metre, with a lacquered rim.
shader_type spatial;

varying vec3 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	vec2 to_seam = abs(fract(place.xz + 0.5) - 0.5) / fwidth(place.xz);
	float seam = 1.0 - smoothstep(0.4, 1.4, min(to_seam.x, to_seam.y));
	float is_odd = mod(floor(place.x) + floor(place.z), 2.0);
	vec3 tile = mix(vec3(0.27, 0.38, 0.46), vec3(0.30, 0.42, 0.50), is_odd) * (1.0 - 0.2 * seam);
	float rim = smoothstep(3.87, 3.88, max(abs(place.x), abs(place.z)));
	ALBEDO = mix(tile, vec3(0.80, 0.27, 0.17), rim);
	ROUGHNESS = 0.8;
}
