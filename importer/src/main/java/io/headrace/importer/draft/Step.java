package io.headrace.importer.draft;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One source, stage or target of the config that is being written. */
public final class Step {
    /** Where in a config a step stands. */
    public enum Role {
        SOURCE,
        STAGE,
        TARGET
    }

    private final Role role;
    private final String id;
    private final Map<String, Object> keys = new LinkedHashMap<>();
    private String comment = "";

    /** @param type null for a step that stands in for a stage without a counterpart */
    public Step(Role role, String id, @Nullable String type) {
        this.role = role;
        this.id = id;
        put("type", type);
    }

    /** Sets a key to text, a number, a boolean, a list or a map. Null and empty lists and maps are left out. */
    public Step put(String key, @Nullable Object value) {
        if (value != null && !value.equals(List.of()) && !value.equals(Map.of())) {
            keys.put(key, value);
        }
        return this;
    }

    public boolean isOfType(String type) {
        return type.equals(keys.get("type"));
    }

    public Role role() {
        return role;
    }

    public String id() {
        return id;
    }

    public Map<String, Object> keys() {
        return keys;
    }

    public String comment() {
        return comment;
    }

    public void comment(String text) {
        comment = text;
    }
}
