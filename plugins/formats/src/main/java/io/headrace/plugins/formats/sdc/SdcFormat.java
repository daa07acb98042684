package io.headrace.plugins.formats.sdc;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Spool;
import io.headrace.plugins.formats.LineCopy;
import java.io.IOException;
import java.io.OutputStream;

/** {@code format: sdc}. */
public final class SdcFormat extends Described<SdcFormat.NoOptions>
        implements FormatType<SdcFormat.NoOptions>, FormatType.Writable<SdcFormat.NoOptions> {
    /** The field attribute with the part of a time that is finer than the format's milliseconds. */
    static final String NANOS = "nanoSeconds";

    /** The byte that SDC Record data in JSON opens with. */
    static final int OPENING = 0xA1;

    /** The format has no options. */
    public record NoOptions() {}

    public SdcFormat() {
        super("sdc", NoOptions.class, "StreamSets' SDC Record format, which holds attributes and types too.");
    }

    @Override
    public boolean isLineBased() {
        return true;
    }

    @Override
    public Class<NoOptions> writingType() {
        return NoOptions.class;
    }

    @Override
    public Decoder decoder(Content content, NoOptions options, Limits limits) {
        return new SdcDecoder(content, limits);
    }

    @Override
    public Encoder encoder(NoOptions options) {
        return new SdcEncoder();
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        out.write(OPENING);
        spool.readRecords((bytes, start, end) -> out.write(bytes, start, end - start));
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        LineCopy.firstLines(records, file, out);
    }
}
