package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import java.util.stream.Stream;

/** What a bulk request does with a document. The codes mean what they do in StreamSets' Elasticsearch destination. */
public enum BulkAction {
    INDEX("4", "index"),
    CREATE("1", "create"),
    UPDATE("3", "update"),
    /** An update that creates the document if it is missing. */
    MERGE("8", "update"),
    DELETE("2", "delete");

    /** The action's name in a bulk request. */
    final String word;

    private final String code;

    BulkAction(String code, String word) {
        this.code = code;
        this.word = word;
    }

    /** The action for a value of {@code sdc.operation.type}. */
    static BulkAction of(String code) {
        return Stream.of(values())
                .filter(action -> action.code.equals(code))
                .findFirst()
                .orElseThrow(
                        () -> new RecordFault(
                                "ELASTICSEARCH_OPERATION",
                                "sdc.operation.type is " + Names.quote(code)
                                        + ". Set it to 1 (create), 2 (delete), 3 (update), 4 (index) or 8 (merge) in an expression stage."));
    }
}
