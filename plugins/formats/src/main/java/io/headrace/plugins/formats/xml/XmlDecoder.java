package io.headrace.plugins.formats.xml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.TextInput;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** Reads each record element as a record, holding one at a time. A document type that declares anything is refused, so nothing outside the input is read. */
final class XmlDecoder implements Decoder {
    private static final int DECLARATION_BYTES = 200;
    private static final Pattern ENCODING = Pattern.compile("\\s*<\\?xml[^>]*encoding\\s*=\\s*[\"']([\\w.:-]+)");

    /** Matched against the document itself, since the parser's text of a long DOCTYPE lacks its middle. */
    private static final Pattern BARE_DOCTYPE =
            Pattern.compile("(?s)(?>\\s+|<\\?.*?\\?>|<!--.*?-->)*+<!DOCTYPE\\s+[^\\s\\[>]+\\s*(\\[\\s*]\\s*)?>");

    /** What an element takes in memory beside its text. */
    private static final int ELEMENT_BYTES = 100;

    private static final int ATTRIBUTE_BYTES = 30;

    /** The parser keeps every name that it has met until the document ends. */
    private static final int MAX_NAME_BYTES = HeapShare.part(8);

    /** An element around the records. */
    private record Outer(String name, String step, Map<String, String> namespaces) {}

    private final ArrayDeque<Outer> outer = new ArrayDeque<>();
    private final Set<String> passedOver = new LinkedHashSet<>();

    /** The prefix in XPaths of each namespace. */
    private final Map<String, String> prefixes = new LinkedHashMap<>();

    private final Set<String> takenPrefixes = new HashSet<>();
    private final Set<String> names = new HashSet<>();

    /** A cache of {@link #names}, indexed by hash. Most names repeat, and are found here more quickly. */
    private final @Nullable String[] recentNames = new String[256];

    private final Meter meter;
    private final XMLStreamReader xml;
    private final XmlFormat.XmlReading options;
    private final Limits limits;
    private boolean found;
    private long bytes;
    private long nameBytes;
    private int madePrefixes;

    /** The name and counts of the element that was last started. */
    private String name = "";

    private int attributeCount;
    private int namespaceCount;

    XmlDecoder(Content content, XmlFormat.XmlReading options, Limits limits) throws IOException {
        this.options = options;
        this.limits = limits;
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        this.meter = new Meter(open(content, options.charset()));
        try {
            this.xml = factory.createXMLStreamReader(meter);
        } catch (XMLStreamException e) {
            throw refusal(e);
        }
    }

    @Override
    public boolean next(Item item) throws IOException {
        try {
            while (xml.hasNext()) {
                int event = nextEvent();
                if (event == XMLStreamConstants.DTD
                        && !BARE_DOCTYPE.matcher(meter.opening()).lookingAt()) {
                    throw fault(
                            "a DOCTYPE that names a file or declares anything is not read, since it can reach outside the document. Remove it, or leave only its name.");
                } else if (event == XMLStreamConstants.END_ELEMENT) {
                    outer.removeLast();
                } else if (event == XMLStreamConstants.START_ELEMENT && isRecord()) {
                    take(item);
                    return true;
                } else if (event == XMLStreamConstants.START_ELEMENT) {
                    passOver();
                }
            }
        } catch (XMLStreamException e) {
            throw refusal(e);
        }
        // A root with nothing in it is an empty list of records, but one with other elements means a wrong setting.
        if (!found && passedOver.size() > 1) {
            throw new HeadraceException(
                    ErrorCode.XML_INVALID,
                    "No element is " + Names.quote(String.valueOf(options.recordElement()))
                            + ". Set recordElement to one of " + String.join(", ", passedOver) + ".");
        }
        return false;
    }

    private int nextEvent() throws XMLStreamException {
        meter.startEvent();
        int event = xml.next();
        if (event == XMLStreamConstants.START_ELEMENT) {
            name = qualified(xml.getPrefix(), xml.getLocalName());
            attributeCount = xml.getAttributeCount();
            namespaceCount = xml.getNamespaceCount();
            countName(name);
            for (int i = 0; i < attributeCount; i++) {
                countName(attributeName(i));
            }
            for (int i = 0; i < namespaceCount; i++) {
                countName(requireNonNullElse(xml.getNamespacePrefix(i), ""));
                countName(requireNonNullElse(xml.getNamespaceURI(i), ""));
            }
        } else if (event == XMLStreamConstants.PROCESSING_INSTRUCTION) {
            countName(xml.getPITarget());
        }
        return event;
    }

    private void countName(String met) {
        int slot = met.hashCode() & (recentNames.length - 1);
        if (met.equals(recentNames[slot])) {
            return;
        }
        recentNames[slot] = met;
        if (names.add(met)) {
            nameBytes += 2L * ELEMENT_BYTES + 4L * met.length();
            if (nameBytes > MAX_NAME_BYTES) {
                throw fault("the document's different names take over an eighth of the heap. Split it, or raise -Xmx.");
            }
        }
    }

    private boolean isRecord() {
        String wanted = options.recordElement();
        if (wanted == null || !wanted.contains("/")) {
            return wanted == null || isNamed(name, wanted);
        }
        List<String> steps = List.of(wanted.replaceFirst("^/+", "").split("/", -1));
        List<String> path =
                Stream.concat(outer.stream().map(Outer::name), Stream.of(name)).toList();
        int skipped = path.size() - steps.size();
        return (skipped == 0 || (skipped > 0 && !wanted.matches("/[^/].*")))
                && IntStream.range(0, steps.size()).allMatch(i -> isNamed(path.get(skipped + i), steps.get(i)));
    }

    private static boolean isNamed(String name, String wanted) {
        return name.equals(wanted) || wanted.equals("*") || name.endsWith(":" + wanted);
    }

    private void passOver() {
        requireDepth(outer.size());
        outer.add(new Outer(name, step(), declared()));
        if (passedOver.size() < 10) {
            passedOver.add(name);
        }
    }

    private void take(Item item) throws XMLStreamException {
        found = true;
        bytes = 0;
        Map<String, String> namespaces = new LinkedHashMap<>();
        outer.forEach(around -> namespaces.putAll(around.namespaces()));
        Element record = read(namespaces, 0);
        record.write(item, options.xpaths() ? outerXpath() + "/" + record.step : null);
        prefixes.forEach((uri, prefix) -> item.attribute("xmlns:" + prefix, uri));
    }

    private String outerXpath() {
        return outer.stream().map(around -> "/" + around.step()).collect(Collectors.joining());
    }

    private Element read(Map<String, String> inherited, int depth) throws XMLStreamException {
        requireDepth(depth);
        Element element = new Element(name, step());
        if (!inherited.isEmpty() || namespaceCount > 0) {
            Map<String, String> namespaces = new LinkedHashMap<>(inherited);
            namespaces.putAll(declared());
            namespaces.forEach((name, uri) -> addAttribute(element, Element.NAMESPACE + name, uri));
        }
        for (int i = 0; i < attributeCount; i++) {
            addAttribute(element, Element.ATTRIBUTE + attributeName(i), xml.getAttributeValue(i));
        }
        for (int event = nextEvent(); event != XMLStreamConstants.END_ELEMENT; event = nextEvent()) {
            if (event == XMLStreamConstants.START_ELEMENT) {
                bytes += ELEMENT_BYTES;
                spend(name);
                element.add(read(Map.of(), depth + 1));
            } else if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                element.addText(spend(xml.getText()));
            }
        }
        return element;
    }

    private void addAttribute(Element element, String key, String value) {
        bytes += ATTRIBUTE_BYTES;
        element.attributes.add(spend(key));
        element.attributes.add(spend(value));
    }

    private String spend(String text) {
        bytes += text.length();
        if (bytes > limits.maxRequestBytes()) {
            throw fault("this record takes over limits.requestBytes (" + limits.requestBytes()
                    + "). Set recordElement to the element that repeats.");
        }
        return text;
    }

    /** Each element is a list and a map. */
    private void requireDepth(int depth) {
        if (2 * depth >= Math.min(limits.nesting(), 1024)) {
            throw fault(
                    "elements are nested deeper than half of limits.nesting (" + limits.nesting() + "). Flatten them.");
        }
    }

    private Map<String, String> declared() {
        Map<String, String> namespaces = new LinkedHashMap<>();
        for (int i = 0; i < xml.getNamespaceCount(); i++) {
            String prefix = requireNonNullElse(xml.getNamespacePrefix(i), "");
            String uri = requireNonNullElse(xml.getNamespaceURI(i), "");
            namespaces.put(prefix.isEmpty() ? "xmlns" : "xmlns:" + prefix, uri);
            prefixOf(uri, prefix);
        }
        return namespaces;
    }

    private String step() {
        if (!options.xpaths()) {
            return "";
        }
        return qualified(
                prefixOf(requireNonNullElse(xml.getNamespaceURI(), ""), requireNonNullElse(xml.getPrefix(), "")),
                xml.getLocalName());
    }

    /** XPath has no default namespace, so one without a prefix is given one. */
    private String prefixOf(String uri, String written) {
        if (uri.isEmpty() || !options.xpaths()) {
            return "";
        }
        return prefixes.computeIfAbsent(uri, unused -> {
            String prefix = written;
            while (prefix.isEmpty() || !takenPrefixes.add(prefix)) {
                prefix = "ns" + ++madePrefixes;
            }
            return prefix;
        });
    }

    private String attributeName(int index) {
        return qualified(xml.getAttributePrefix(index), xml.getAttributeLocalName(index));
    }

    private static String qualified(@Nullable String prefix, String name) {
        return prefix == null || prefix.isEmpty() ? name : prefix + ":" + name;
    }

    /** Decodes the document's bytes here, since the parser would print its complaints about bytes to standard error. */
    private static Reader open(Content content, @Nullable Charset given) throws IOException {
        BufferedInputStream raw = new BufferedInputStream(content.stream());
        raw.mark(DECLARATION_BYTES);
        Matcher declared = ENCODING.matcher(new String(raw.readNBytes(DECLARATION_BYTES), ISO_8859_1));
        raw.reset();
        Charset charset = given;
        if (given == null
                && declared.lookingAt()
                && !declared.group(1).matches("(?i)utf-?16.*")) { // A declaration that reads as ASCII is not in UTF-16.
            charset = ReadOptions.of(Map.of("charset", declared.group(1))).charset();
        }
        PushbackReader text =
                new PushbackReader(new InputStreamReader(TextInput.open(raw, charset), UTF_8.newDecoder()));
        try {
            int first = text.read();
            while (first == '\uFEFF' || Character.isWhitespace(first)) {
                first = text.read();
            }
            if (first >= 0) {
                text.unread(first);
            }
        } catch (CharacterCodingException e) {
            throw notUtf8();
        }
        return text;
    }

    private static HeadraceException refusal(XMLStreamException failure) throws IOException {
        if (failure.getNestedException() instanceof CharacterCodingException) {
            return notUtf8();
        }
        if (failure.getNestedException() instanceof IOException e) {
            throw e;
        }
        return fault(
                String.valueOf(failure.getMessage())
                                .replaceFirst("(?s).*Message: ", "")
                                .strip() + " Mend the document.",
                failure.getLocation());
    }

    private static HeadraceException notUtf8() {
        return new HeadraceException(
                ErrorCode.INVALID_UTF8,
                "The document is not UTF-8, and declares no other encoding. Declare it, or set charset.");
    }

    private HeadraceException fault(String causeAndFix) {
        return fault(causeAndFix, xml.getLocation());
    }

    private static HeadraceException fault(String causeAndFix, @Nullable Location place) {
        int line = place == null ? 1 : Math.max(1, place.getLineNumber());
        return new HeadraceException(
                ErrorCode.XML_INVALID,
                "Line " + line + (place == null ? "" : ", column " + place.getColumnNumber()) + ": " + causeAndFix,
                line);
    }
}
