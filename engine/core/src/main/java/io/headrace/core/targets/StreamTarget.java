package io.headrace.core.targets;

import io.headrace.core.stage.Parents;
import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import java.util.Set;

/** Appends records to a stream, in one commit with its position. */
public final class StreamTarget extends Described<StreamTarget.Config> implements TargetType<StreamTarget.Config> {
    /** The config of a {@code stream} target. */
    public record Config(
            @Setting(doc = "The stream to append to.") String stream) {
        public Config {
            Names.requireWritableStream(stream);
        }
    }

    public StreamTarget() {
        super(
                "stream",
                Config.class,
                "Appends records, with their attributes, to a stream that other flows can read. Exactly once.");
    }

    @Override
    public Effects effects(Config config) {
        return new Effects(config.stream(), false, Set.of(), null);
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new Buffering(context) {
            private final Parents parents = new Parents();

            @Override
            public void write(FlowRecord record) {
                record.attributes().detach(); // The stages may have dropped its transaction's last record.
                batch.add(parents.link(record)
                        .identify(
                                record.seq(),
                                record.receivedAt().micros(),
                                config.stream(),
                                record.route().flow()));
            }

            @Override
            public boolean isFull() {
                return batch.length() >= FULL_BYTES;
            }
        };
    }
}
