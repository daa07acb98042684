package io.headrace.app.cli;

import static java.util.Objects.requireNonNull;

import io.headrace.server.cases.CaseRunner;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes test results as the JUnit XML that CI servers read, with a suite for each file. It has no times, so every run writes the same. */
final class JunitReport {
    private JunitReport() {}

    static void write(List<CaseRunner.CaseResult> results, Path file) throws IOException {
        Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
        try (Writer out = Files.newBufferedWriter(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            xml.writeStartDocument("UTF-8", "1.0");
            startCounted(xml, "testsuites", "headrace", results);
            Map<Path, List<CaseRunner.CaseResult>> byFile = results.stream()
                    .collect(Collectors.groupingBy(
                            CaseRunner.CaseResult::file, LinkedHashMap::new, Collectors.toList()));
            for (Map.Entry<Path, List<CaseRunner.CaseResult>> suite : byFile.entrySet()) {
                startCounted(xml, "testsuite", suite.getKey().toString(), suite.getValue());
                for (CaseRunner.CaseResult result : suite.getValue()) {
                    writeCase(xml, result);
                }
                xml.writeEndElement();
            }
            xml.writeEndDocument();
            xml.flush();
            out.write('\n');
        } catch (XMLStreamException e) {
            throw new IOException(file + " cannot be written: " + e.getMessage(), e);
        }
    }

    private static void startCounted(
            XMLStreamWriter xml, String element, String name, List<CaseRunner.CaseResult> results)
            throws XMLStreamException {
        start(xml, element);
        xml.writeAttribute("name", legal(name));
        xml.writeAttribute("tests", Integer.toString(results.size()));
        xml.writeAttribute(
                "failures",
                Long.toString(results.stream()
                        .filter(result -> !result.problems().isEmpty())
                        .count()));
    }

    private static void writeCase(XMLStreamWriter xml, CaseRunner.CaseResult result) throws XMLStreamException {
        start(xml, "testcase");
        xml.writeAttribute("classname", legal(result.file().toString()));
        xml.writeAttribute("name", legal(result.name()));
        if (!result.problems().isEmpty()) {
            start(xml, "failure");
            xml.writeAttribute(
                    "message",
                    legal(result.problems().get(0).lines().findFirst().orElse("")));
            xml.writeCharacters(legal(String.join("\n", result.problems())));
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    private static void start(XMLStreamWriter xml, String element) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
    }

    /** XML 1.0 has no way to write most control characters. */
    private static String legal(String text) {
        return text.replaceAll("[^\\t\\n\\x20-\\uD7FF\\uE000-\\uFFFD\\x{10000}-\\x{10FFFF}]", "?");
    }
}
