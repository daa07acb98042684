package io.headrace.plugins.formats.changes;

import io.headrace.engine.config.Described;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.EnvelopeType;
import io.headrace.engine.record.Operation;
import io.headrace.kit.format.Envelope;
import io.headrace.kit.format.EnvelopeOptions;
import java.util.List;

/** One product's envelope. A subclass reads a message, and the {@link Unwrapper} does what all products share. */
abstract class BuiltInEnvelope extends Described<EnvelopeOptions.Common>
        implements EnvelopeType<EnvelopeOptions.Common> {
    BuiltInEnvelope(String name) {
        super(name, EnvelopeOptions.Common.class, "The change messages of " + name + ".");
    }

    /** A reader for one run of messages. */
    abstract ChangeDialect dialect();

    @Override
    public final Decoder unwrap(Decoder messages, EnvelopeOptions.Common options) {
        return new Unwrapper(messages, options, dialect());
    }

    /** Messages that are bare rows, whose change headers come from their fields. */
    public static final class Bare extends BuiltInEnvelope {
        public Bare() {
            super(Envelope.BARE);
        }

        @Override
        ChangeDialect dialect() {
            return row -> List.of(new Change(Operation.INSERT, row.row(), null));
        }
    }
}
