package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.RecordFault;
import io.headrace.kit.json.JsonSpan;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Why the server failed a request or one of its items. {@code error} is the answer's member of that name, or null. */
record ServerError(int status, JsonSpan error) {
    /** Enough for a mapping error with its cause. A reason can quote a whole field. */
    private static final int MAX_REASON_CHARS = 1000;

    /** Mistakes in the setup that the server reports like a bad document, by words of the error, each with its fix. */
    private static final Map<String, String> SETUP_FIXES = Map.of(
            "index_closed_exception", "Open the index.",
            "index_not_found_exception", "Create the index, or let the cluster create it.",
            "illegal_argument_exception: only write ops with an op_type of create", "Set dataStream: true.",
            "illegal_argument_exception: pipeline with id", "Create the pipeline, or correct its name.",
            "illegal_argument_exception: no write index is defined", "Give the alias a write index.",
            "validation_exception: Validation Failed: 1: this action would add", "Raise the cluster's limit on shards.",
            "cluster_block_exception", "Lift the block, which a full disk can cause.",
            "security_exception", "Check the credentials and their privileges.");

    /** What an ingest pipeline or a script throws at one document, which some versions give the status 500. */
    private static final Set<String> PROCESSING_FAILURES = Set.of(
            "fail_processor_exception", "ingest_processor_exception", "script_exception", "class_cast_exception");

    /** The server parses an update's document along with the request, so a duplicate key in one fails them all. */
    private static final Set<String> PARSE_FAILURES = Set.of("x_content_parse_exception", "json_parse_exception");

    /** Empty if the answer has no error in the server's usual form, as with one from a proxy. */
    String type() {
        return error.get("type").text();
    }

    /** Whether the same document would be refused again, while others are taken. */
    boolean blamesDocument() {
        return setupFix().isEmpty()
                && ((status == 400 && !type().isEmpty())
                        || type().equals("document_missing_exception")
                        || PROCESSING_FAILURES.contains(type()));
    }

    /** The same for the failure of a whole request, where any other 400 is a mistake in the setup. */
    boolean blamesSomeDocument() {
        return status == 413 || (status == 400 && PARSE_FAILURES.contains(type()));
    }

    /** For a status line. The reason is left out, since it may quote a record. */
    String describe() {
        return (type().isEmpty() ? "" : " The error is " + type() + ".")
                + setupFix().map(fix -> " " + fix).orElse("");
    }

    /** For an error record, which is as private as the record itself. */
    RecordFault fault() {
        if (status == 413) {
            return new RecordFault(
                    "ELASTICSEARCH_TOO_LARGE",
                    "The server answered 413 to this record alone. Make the record smaller, or raise the server's http.max_content_length.");
        }
        StringBuilder reasons = new StringBuilder();
        for (JsonSpan cause = error; cause.isMap(); cause = cause.get("caused_by")) {
            reasons.append(reasons.isEmpty() ? "" : "; ").append(summary(cause));
        }
        return new RecordFault(
                "ELASTICSEARCH_REFUSED",
                "The server refused the record with " + status + ": "
                        + (reasons.length() > MAX_REASON_CHARS
                                ? reasons.substring(0, MAX_REASON_CHARS) + "..."
                                : reasons));
    }

    private Optional<String> setupFix() {
        String said = summary(error);
        return SETUP_FIXES.entrySet().stream()
                .filter(fix -> said.startsWith(fix.getKey()))
                .map(Map.Entry::getValue)
                .findAny();
    }

    private static String summary(JsonSpan error) {
        return error.get("type").text() + ": " + error.get("reason").text();
    }
}
