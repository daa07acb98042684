package io.headrace.plugins.salesforce;

import static java.util.Objects.requireNonNull;

import io.headrace.kit.PercentEncoding;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The fields of the org's objects. Each object is described once, so make a new catalog to see changes. */
final class Catalog {
    private final RestApi api;
    private final Map<String, JsonSpan> described = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Catalog(RestApi api) {
        this.api = api;
    }

    /** Whether the user can see the object. */
    boolean has(String object) throws IOException {
        if (!described.containsKey(object)) {
            Reply reply = api.get("/sobjects/" + PercentEncoding.forUrl(object) + "/describe", "application/json");
            described.put(
                    object,
                    reply.status() == 404
                            ? JsonSpan.of("null")
                            : api.require(reply, "Check the object's name.").json());
        }
        return !requireNonNull(described.get(object)).isNull();
    }

    /** The object's name as Salesforce spells it. */
    String nameOf(String object) throws IOException {
        return describe(object).get("name").text();
    }

    /** All the fields that the user can read. */
    List<Column> columns(String object) throws IOException {
        return fields(object).stream()
                .map(field -> Column.of(field.get("name").text(), field))
                .toList();
    }

    /** The field at a path such as {@code Name} or {@code Account.Owner.Email}, in any case. */
    Column column(String object, String path) throws IOException {
        String[] steps = path.split("\\.", -1);
        StringBuilder spelt = new StringBuilder();
        String owner = object;
        for (int i = 0; i < steps.length - 1; i++) {
            JsonSpan link = field(owner, "relationshipName", steps[i]);
            List<String> targets = new ArrayList<>();
            link.get("referenceTo").forEachElement(target -> targets.add(target.text()));
            // A link to one of several objects has the fields of the object Name.
            owner = targets.size() == 1 ? targets.get(0) : "Name";
            spelt.append(link.get("relationshipName").text()).append('.');
        }
        JsonSpan field = field(owner, "name", steps[steps.length - 1]);
        return Column.of(spelt + field.get("name").text(), field);
    }

    private JsonSpan field(String object, String member, String name) throws IOException {
        List<JsonSpan> fields = fields(object);
        return fields.stream()
                .filter(field -> field.get(member).text().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> api.refusal(
                        "%s has no field %s that the user can read. Check its API name and its field-level security."
                                .formatted(object, name)));
    }

    private List<JsonSpan> fields(String object) throws IOException {
        List<JsonSpan> fields = new ArrayList<>();
        describe(object).get("fields").forEachElement(fields::add);
        return fields;
    }

    private JsonSpan describe(String object) throws IOException {
        if (!has(object)) {
            throw api.refusal(
                    "it has no object " + object
                            + " that the user can read. Check the object's API name and apiVersion, and give the user Read on it.");
        }
        return requireNonNull(described.get(object));
    }
}
