package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.record.HeaderMapWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An action line of a bulk request.
 *
 * @param id empty if it names none
 */
record BulkAction(String kind, String index, String id) {
    static final String NEEDS_DOC = "An update needs 'doc'. Scripts are not run.";

    private static final List<String> KINDS = List.of("index", "create", "update", "delete");

    /** Throws a {@link HeadraceException} for a line after which the rest of the request cannot be told apart. */
    static BulkAction parse(byte[] line, JsonScanner scanner, String defaultIndex, long number) {
        List<BulkAction> actions = new ArrayList<>(1);
        try {
            JsonSpan.parse(line, scanner).forEachMember((kind, about) -> {
                if (!actions.isEmpty() && !KINDS.contains(kind)) {
                    return; // A sender's own note after the action, such as winston-elasticsearch's count of attempts.
                }
                JsonSpan index = about.get("_index");
                actions.add(new BulkAction(
                        about.isMap() ? kind : "",
                        index.isNull() ? defaultIndex : index.compactText(),
                        about.get("_id").compactText()));
            });
        } catch (HeadraceException notJson) {
            throw malformed(number, "it is not one JSON object. With curl, use --data-binary, since -d drops newlines");
        }
        BulkAction action = actions.size() == 1 ? actions.get(0) : null;
        if (action == null || !KINDS.contains(action.kind)) {
            throw malformed(number, "expected one of create, delete, index or update, with an object");
        }
        if (action.index.isEmpty()) {
            throw malformed(number, "index is missing. Give _index, or post to /{index}/_bulk");
        }
        if (action.id.isEmpty() && (action.kind.equals("update") || !action.hasDocument())) {
            throw malformed(number, "id is missing. Give _id");
        }
        return action;
    }

    static HeadraceException malformed(long line, String why) {
        return new HeadraceException(
                ErrorCode.PROTOCOL_INVALID, "Malformed action/metadata line [" + line + "]: " + why + ".", line);
    }

    boolean hasDocument() {
        return !kind.equals("delete");
    }

    /** {@code upserts} is whether an update may insert. */
    HeaderMap attributes(HeaderMapWriter out, boolean upserts) {
        String code = switch (kind) {
            case "delete" -> "2";
            case "update" -> upserts ? "4" : "3";
            default -> kind.equals("index") && !id.isEmpty() ? "4" : "1";
        };
        out.clear().put("sdc.operation.type", code).put("_index", index);
        return (id.isEmpty() ? out : out.put("_id", id)).map();
    }

    /** The action's item in the answer, up to where the id goes. */
    byte[] opening() {
        TextBuffer text = JsonText.quote(index, new TextBuffer().append("{\"" + kind + "\":{\"_index\":"))
                .append(",\"_id\":");
        return Arrays.copyOf(text.array(), text.length());
    }

    /** The rest of the item, for an action that was stored. */
    String success() {
        return ",\"result\":\"" + result() + "\",\"status\":" + status() + "}}";
    }

    String result() {
        return switch (kind) {
            case "delete" -> "deleted";
            case "update" -> "updated";
            default -> "created";
        };
    }

    int status() {
        return result().equals("created") ? 201 : 200;
    }
}
