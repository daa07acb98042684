package io.headrace.plugins.formats.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Spool;
import io.headrace.kit.format.ReadOptions;
import io.headrace.plugins.formats.LineCopy;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code format: xml}. */
public final class XmlFormat extends Described<XmlFormat.XmlReading>
        implements FormatType<XmlFormat.XmlReading>, FormatType.Writable<XmlFormat.XmlWriting> {
    private static final String OPENING = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<records>\n";
    private static final String ENDING = "</records>\n";

    /** The options for reading XML. */
    public record XmlReading(
            @Setting(doc = ReadOptions.CHARSET_DOC, optional = true) @Nullable
            Charset charset,

            @Setting(
                    doc =
                            "XML: the name or /path/of/names of the elements that are records. Left out, the document is one record.",
                    optional = true)
            @Nullable
            String recordElement,

            @Setting(
                    doc =
                            "XML: whether to give fields an xpath attribute, and records an xmlns attribute for each namespace.",
                    fallback = "false")
            boolean xpaths) {}

    /** The options for writing XML. */
    public record XmlWriting(
            @Setting(doc = "XML: the element that each record is written as.", fallback = "record")
            String recordElement) {}

    public XmlFormat() {
        super("xml", XmlReading.class, "A document, or each of its elements of one name, as a map.");
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("application/xml", "text/xml", "+xml");
    }

    @Override
    public boolean givesPlainJson(XmlReading options) {
        return !options.xpaths();
    }

    @Override
    public Class<XmlWriting> writingType() {
        return XmlWriting.class;
    }

    @Override
    public Decoder decoder(Content content, XmlReading options, Limits limits) throws IOException {
        return new XmlDecoder(content, options, limits);
    }

    @Override
    public Encoder encoder(XmlWriting options) {
        return new XmlEncoder(options.recordElement());
    }

    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        out.write(OPENING.getBytes(UTF_8));
        spool.readRecords((bytes, start, end) -> out.write(bytes, start, end - start));
        out.write(ENDING.getBytes(UTF_8));
    }

    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        LineCopy.firstLines(OPENING.lines().count() + records, file, out);
        out.write(ENDING.getBytes(UTF_8));
    }
}
