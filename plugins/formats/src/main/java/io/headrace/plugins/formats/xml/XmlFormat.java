package io.headrace.plugins.formats.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.kit.format.FormatPlugin;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.RecordBounds;
import io.headrace.kit.format.Spool;
import io.headrace.kit.format.WriteOptions;
import io.headrace.plugins.formats.LineCopy;
import java.io.IOException;
import java.io.OutputStream;

/** {@code format: xml}. */
public final class XmlFormat implements FormatPlugin {
    private static final String OPENING = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<records>\n";
    private static final String ENDING = "</records>\n";

    @Override
    public Decoder decoder(Content content, ReadOptions options, Limits limits) throws IOException {
        return new XmlDecoder(content, options, limits);
    }

    @Override
    public Encoder encoder(WriteOptions options) {
        return RecordBounds.bounding(new XmlEncoder(options.recordElement()));
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        out.write(OPENING.getBytes(UTF_8));
        LineCopy.records(spool, out);
        out.write(ENDING.getBytes(UTF_8));
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        LineCopy.firstLines(OPENING.lines().count() + records, file, out);
        out.write(ENDING.getBytes(UTF_8));
    }
}
