package io.headrace.plugins.files;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.TimeSlot;
import io.headrace.kit.files.Landing;
import io.headrace.kit.format.Format;
import io.headrace.kit.json.Lines;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Decides what is written for a record, and in which directory. Codes that start with HADOOPFS are StreamSets'. */
final class FileLayout {
    private static final AttributeName TARGET_DIRECTORY = new AttributeName("targetDirectory");

    private final Landing config;
    private final @Nullable Evaluator directory;
    private final @Nullable TimeSlot slot;
    private final @Nullable Evaluator timeBasis;
    private final Evaluator lateDirectory;
    private final Value header = new Value();
    private final Value scratch = new Value();

    FileLayout(Landing config) {
        Expression template = config.directory();
        Expression basis = config.timeBasis();
        this.config = config;
        this.directory = template == null ? null : template.compile().forLayout(config.timeZone());
        this.slot = template == null ? null : template.timeSlot();
        this.timeBasis = basis == null ? null : basis.compile().forLayout(config.timeZone());
        this.lateDirectory = config.lateDirectory().compile().forLayout(config.timeZone());
    }

    /** What is done to a whole file. Avro and Parquet compress within theirs. */
    Codec codec() {
        return Codec.valueOf(config.writing().fileCompression(config.format()).name());
    }

    String extension() {
        return (config.format() == Format.NDJSON ? Format.JSON : config.format()).extension() + codec().extension;
    }

    /** The record's directory as text, valid until the next call. */
    Value directory(FlowRecord record) {
        long micros = record.receivedAt().micros();
        if (timeBasis != null) {
            Instant time = timeBasis.evaluate(record).instant();
            if (time == null || Math.abs(time.getEpochSecond()) > Long.MAX_VALUE / 1_000_000 - 1) {
                throw new RecordFault(
                        "HADOOPFS_47",
                        "The time basis is " + time + ". Give the record its time, or the expression a default.");
            }
            if (isLate(record, time)) {
                return lateDirectory.evaluate(record);
            }
            micros = JournalTime.micros(time);
        }
        if (config.directoryInHeader()
                && record.attribute(TARGET_DIRECTORY, header).isNull()) {
            throw new RecordFault(
                    "HADOOPFS_50", "The record has no targetDirectory attribute. Set it in an expression stage.");
        }
        return directory == null ? header : directory.evaluateAt(record, micros);
    }

    boolean rolls(FlowRecord record) {
        AttributeName roll = config.rollAttribute();
        return roll != null && !record.attribute(roll, scratch).isNull();
    }

    /** Appends the record's line, with its newline. */
    TextBuffer line(FlowRecord record, TextBuffer out) {
        if (config.format() != Format.TEXT) {
            record.writeValue(out);
            return out.append('\n');
        }
        record.fields().get(config.textField(), scratch);
        if (scratch.isNull() || scratch.isContainer()) {
            throw new RecordFault(
                    "TEXT_MISSING",
                    config.textField() + " is missing or not text. Set it, or name another field in textField.");
        }
        int start = out.length();
        if (Lines.endOf(scratch.writeText(out).view(), start, out.length()) < out.length()) {
            throw new RecordFault(
                    "TEXT_HAS_LINE_BREAK",
                    config.textField()
                            + " holds a line break, so it would read as two records. Replace it, or use the json format.");
        }
        return out.append('\n');
    }

    /** By the receive time, so that catching up and replaying find the same records late. */
    private boolean isLate(FlowRecord record, Instant time) {
        Instant deadline = (slot == null ? time : slot.endOf(time.atZone(config.timeZone()))).plus(config.lateLimit());
        boolean late = record.receivedAt().instant().isAfter(deadline);
        if (late && config.late() == Landing.Late.ERROR) {
            throw new RecordFault(
                    "HADOOPFS_12",
                    "The record is late: its time is " + time + ", and it was received after " + deadline
                            + ". Raise lateLimit, or set late: file.");
        }
        return late;
    }
}
