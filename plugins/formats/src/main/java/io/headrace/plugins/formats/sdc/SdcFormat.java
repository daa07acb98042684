package io.headrace.plugins.formats.sdc;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.FormatPlugin;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.format.Spool;
import io.headrace.kit.format.WriteOptions;
import io.headrace.plugins.formats.LineCopy;
import java.io.IOException;
import java.io.OutputStream;

/** {@code format: sdc}. */
public final class SdcFormat implements FormatPlugin {
    /** The field attribute with the part of a time that is finer than the format's milliseconds. */
    static final String NANOS = "nanoSeconds";

    @Override
    public Decoder decoder(Content content, ReadOptions options, Limits limits) {
        return new SdcDecoder(content, limits);
    }

    @Override
    public Encoder encoder(WriteOptions options) {
        return RecordBounds.bounding(new SdcEncoder());
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        out.write(Format.SDC_OPENING);
        LineCopy.records(spool, out);
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        LineCopy.firstLines(records, file, out);
    }
}
