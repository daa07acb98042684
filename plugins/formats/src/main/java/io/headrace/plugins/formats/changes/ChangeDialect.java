package io.headrace.plugins.formats.changes;

import io.headrace.engine.Names;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One product's messages. A message that is not of its kind is an {@link IllegalArgumentException} that ends a sentence. */
@FunctionalInterface
interface ChangeDialect {
    String DDL = "ddl";
    String MESSAGE = "logical-message";

    List<? extends MessageContent> read(MessageValue message);

    static IllegalArgumentException unknown(String member, MessageValue found) {
        return new IllegalArgumentException(
                found.isNull()
                        ? "it has no '" + member + "'"
                        : "its '" + member + "' is " + Names.quote(found.text()) + ", which is no operation");
    }

    /** The old row of a message that lists only the columns that changed. */
    static @Nullable Map<String, MessageValue> overlay(MessageValue row, MessageValue changed) {
        Map<String, MessageValue> before = changed.isMap() ? row.row() : null;
        if (before != null) {
            before.putAll(changed.members());
        }
        return before;
    }
}
