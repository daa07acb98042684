package io.headrace.core.targets;

import io.headrace.core.replay.RecordPrinter;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonOutput;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Prints records as replay does. A crash between printing and the commit prints some again. */
public final class StdoutTarget extends Described<StdoutTarget.Config> implements TargetType<StdoutTarget.Config> {
    /** Unlike {@code System.out} it reports failures. Flows take turns on it, so lines never mix. */
    private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);

    /** The config of a {@code stdout} target. */
    public record Config(
            @Setting(doc = "Whether to print values without their headers.", fallback = "false")
            boolean values) {}

    public StdoutTarget() {
        super("stdout", Config.class, "Prints records as replay does. At least once; sourceId tells a repeat.");
    }

    @Override
    public Target create(Config config, TargetContext context) {
        TextBuffer lines = new TextBuffer();
        JsonOutput json = new JsonOutput(lines);
        RecordPrinter printer = new RecordPrinter(json);
        return new Buffering(context) {
            @Override
            public void write(FlowRecord record) throws IOException {
                printer.print(record, config.values());
            }

            @Override
            public boolean isFull() {
                return lines.length() >= FULL_BYTES;
            }

            @Override
            public void commit(Progress through, boolean last) throws IOException {
                json.flush();
                synchronized (OUT) {
                    OUT.write(lines.array(), 0, lines.length());
                }
                lines.clear();
                super.commit(through, last);
            }
        };
    }
}
