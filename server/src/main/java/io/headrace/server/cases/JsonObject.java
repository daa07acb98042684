package io.headrace.server.cases;

import io.headrace.engine.io.Documents;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonSpan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Builds a JSON object from members that are JSON already, and so keep their digits and their order. */
final class JsonObject {
    private final TextBuffer text = new TextBuffer().append('{');

    JsonObject put(String name, JsonSpan value) {
        value.write(JsonText.quote(name, Trees.separate(text, 1)).append(':'));
        return this;
    }

    JsonObject put(String name, String value) {
        return put(name, JsonSpan.of(Documents.write(value)));
    }

    JsonObject put(String name, List<JsonSpan> elements) {
        return put(
                name, JsonSpan.of(elements.stream().map(JsonSpan::source).collect(Collectors.joining(",", "[", "]"))));
    }

    JsonSpan json() {
        return JsonSpan.of(text + "}");
    }

    /** Of members with one name, the last counts. Anything but an object has no members. */
    static Map<String, JsonSpan> members(JsonSpan json) {
        Map<String, JsonSpan> members = new LinkedHashMap<>();
        json.forEachMember(members::put);
        return members;
    }

    /** A copy with only the members whose names pass. */
    static JsonSpan keeping(JsonSpan json, Predicate<String> names) {
        JsonObject kept = new JsonObject();
        json.forEachMember((name, value) -> {
            if (names.test(name)) {
                kept.put(name, value);
            }
        });
        return kept.json();
    }
}
