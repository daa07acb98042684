package io.headrace.plugins.formats.changes;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.EnvelopeType;
import io.headrace.engine.record.Operation;
import io.headrace.kit.format.Envelope;
import io.headrace.kit.format.EnvelopeOptions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One product's envelope. A subclass reads a message, and the {@link Unwrapper} does what all products share. */
abstract class BuiltInEnvelope extends Described<EnvelopeOptions.Common>
        implements EnvelopeType<EnvelopeOptions.Common> {
    static final String DDL = "ddl";
    static final String MESSAGE = "logical-message";

    BuiltInEnvelope(String name) {
        super(name, EnvelopeOptions.Common.class, "The change messages of " + name + ".");
    }

    /** Another product's message is an {@link IllegalArgumentException}, whose text gives the reason as a clause. */
    abstract List<? extends MessageContent> read(MessageValue message);

    @Override
    public Decoder unwrap(Decoder messages, EnvelopeOptions.Common options) {
        return new Unwrapper(messages, options, this);
    }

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

    /** Messages that are bare rows, whose change headers come from their fields. */
    public static final class Bare extends BuiltInEnvelope {
        public Bare() {
            super(Envelope.BARE);
        }

        @Override
        List<Change> read(MessageValue row) {
            return List.of(new Change(Operation.INSERT, row.row(), null));
        }
    }
}
