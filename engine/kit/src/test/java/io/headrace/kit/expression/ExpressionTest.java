package io.headrace.kit.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headrace.engine.RandomJson;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.JournalTime;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    private static final String RECORD = """
            {"n":7,"price":1.10,"big":123456789012345678901234567890,"s":"Łódź \\"x\\" \\ud83d\\ude42","list":[3,1.5,null],
             "map":{"a":{"b":2}},"\\u006b":1,"twice":1,"twice":2,"cells":1}""";
    private static final Scope SCOPE = new Scope(Map.of("HOME", "/h"), Map.of("DIR", "/d"), Path.of("."));

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            ${record:value('/price')} → 1.10
            ${math:roundTo(2.675, 2)} → 2.68
            ${math:roundTo(-2.5, 0)} → -3.0
            ${math:roundTo(1250, -2)} → 1300
            ${math:roundTo(null, 2)} → null
            ${hash:sha256('abc')} → "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
            ${hash:md5('')} → "d41d8cd98f00b204e9800998ecf8427e"
            ${hash:sha1(null)} → null
            ${hash:hmacSha256('what do ya want for nothing?', 'Jefe')} → "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
            ${json:encode('a')} → "\\"a\\""
            ${json:encode(record:value('/price'))} → "1.10"
            ${record:value('/price') * 2} → 2.2
            ${record:value('/big') + 1} → 123456789012345678901234567891
            ${record:value('/k') + record:value('/twice')} → 3
            ${str:toUpper(record:value('/s'))} → "ŁÓDŹ \\"X\\" 🙂"
            ${record:value('/map').a['b']} → 2
            ${record:value('/list')[9]} → null
            ${record:type('/n') == NUMBER and record:type('/big') == DECIMAL} → true
            ${record:attribute('X-Region')}/${record:attribute('_.secret')}/${record:attribute('sourceId')} → "north//"
            ${record:attribute('Q_H_CHANGE_SEQ')} → "20261225093712340000000000000000042"
            ${record:id()} ${record:creator()} ${record:path()} ${record:seq()} ${record:stream()} → "http::42 http http 42 orders"
            ${record:errorTime()}${record:errorCode()} → "0"
            ${YYYY()}-${YY()}-${MM()}-${DD()} ${hh()}:${every(15, mm())}:${ss()}.${SSS()} → "2026-26-12-25 09:30:12.345"
            ${record:receivedAt() > time:extractDateFromString('2026', 'yyyy')} → true
            ${time:extractNanosecondsFromString('1970-01-01 00:00:01.002000003')} → "1002<n>3"
            ${time:createDateFromStringTZ('2026', '', 'yyyy')} → null
            ${time:extractStringFromDateTZ(record:receivedAt(), '', 'yyyy')} → ""
            ${time:extractNanosecondsFromString('')} → ""
            ${time:dateTimeZoneOffset(null, 'Asia/Tokyo')} → 32400000
            ${sum(record:value('/list'))} ${max(record:value('/list'))} ${length(null)} → "4.5 3.0 -1"
            ${collection:contains(record:value('/list'), 3)} → true
            ${collection:filterByRegExp(str:split('a1,b,c2', ','), '.\\\\d')} → ["a1","c2"]
            ${str:unescapeXML(str:escapeXML11('<é&>'))}${str:unescapeJava('\\\\u00e9')} → "<é&>é"
            ${base64:encodeBytes(base64:decodeBytes('-_8'), false)} → "+/8="
            ${str:length(uuid:uuid())} → 36
            ${pipeline:id()} ${job:id()} ${pipeline:version()} → "land land:3 3"
            ${env:get('HOME')}${runtime:conf('DIR')}${DIR} → "/h/d/d"
            ${true ? null:str:trim(' ')} → null
            ${'${'}${'}'} → "${}"
            ${9223372036854775807 + 1} → -9223372036854775808
            """)
    void evaluates(String text, String json) {
        assertThat(Expression.parse(text, SCOPE)
                        .compile()
                        .evaluate(record(RECORD))
                        .writeJson(new TextBuffer())
                        .toString())
                .isEqualTo(json);
    }

    @Test
    void readsDelimitedCells() {
        FlowRecord cells = record(
                "[{\"header\":\"a\",\"value\":1},{\"header\":\"b\",\"value\":2},{\"header\":\"a\",\"value\":3}]");
        String text =
                "${record:dValue('b')} ${record:dValueAt(2)} ${record:dIndex('z')} ${record:dIsDupHeader('a')} ${record:dToMap()}";
        assertThat(Expression.parse(text).compile().evaluate(cells).string()).isEqualTo("2 3 -1 true {a=3, b=2}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            ${runtime:conf('DIR')/transactions/${record.value('/region')}/${record.value('/storeID')} → 22 → Try: ${runtime:conf('DIR')}/transactions/${record:value('/region')}/${record:value('/storeID')}
            a/${record.value('/a')} → 5 → Did you mean record:value?
            ${trim(' ')} → 3 → Try: ${str:trim(' ')}
            ${1 = 1} → 5 → Try: ${1 == 1}
            ${str:matches('1', '\\d')} → 21 → Try: ${str:matches('1', '\\\\d')}
            ${str:matches('1', '(')} → 3 → not a regular expression
            ${record:value('/a[*]')} → 3 → is a pattern
            ${every(7, mm())} → 3 → 7 does not divide 60
            ${env:get(record:value('/name'))} → 3 → literal arguments
            ${'a'.getClass()} → 15 → expected an operator
            ${java.lang.System.exit(1)} → 3 → not a known name
            """)
    void reportsAMistakeWithItsColumnAndAWayOut(String text, int column, String advice) {
        assertThatThrownBy(() -> Expression.parse(text, SCOPE))
                .hasMessageStartingWith("column " + column + ":")
                .hasMessageContaining(advice);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"${env:get('HOME')}", "${runtime:conf('DIR')}", "${runtime:loadResource('pom.xml', false)}"})
    void readsNothingOfTheMachineForARemoteCaller(String text) {
        assertThatThrownBy(() -> Expression.parse(text, Scope.REMOTE)).hasMessageContaining("only in a config");
    }

    @Test
    void refusesAConditionThatWouldAlwaysBeFalse() {
        assertThatThrownBy(() -> Condition.parse("${1 < 2} && ${true}"))
                .hasMessageEndingWith("Try: ${(1 < 2) && (true)}");
    }

    @Test
    void brokenTextIsAlwaysAMistakeOrAFaultAndNeverACrash() {
        RandomJson random = new RandomJson(7);
        String sound =
                "a${record:value('/map').a['b'] > 1.5e0 ? str:substring(\"x\\\"y\", 0, -(-2)) : not empty every(5, mm())}z";
        int worked = 0;
        for (int i = 0; i < 3000; i++) {
            String text = i == 0 ? "${" + "(".repeat(100_000) : random.mutate(random.mutate(sound));
            Throwable failure =
                    catchThrowable(() -> Expression.parse(text).compile().evaluate(record(RECORD)));
            if (failure == null) {
                worked++;
            } else if (!(failure instanceof RecordFault)) {
                assertThat(failure).as(text).hasMessageStartingWith("column ");
            }
        }
        assertThat(worked).isBetween(100, 2000);
    }

    @Test
    void allowsFieldFunctionsOnlyForAField() {
        assertThat(Expression.parse("${f:name()}", Scope.REMOTE, Subject.FIELD).needsRecord())
                .isTrue();
        assertThatThrownBy(() -> Expression.parse("${f:name()}"))
                .hasMessageStartingWith("column 3: f:name() works only");
        assertThatThrownBy(() -> Expression.parse("${f:name()}", SCOPE).compile())
                .hasMessageContaining("works only");
    }

    @Test
    void aRuntimeValueHidesTheConstantFields() {
        Scope scope = new Scope(Map.of(), Map.of("fields", "a,b"), Path.of("."));
        assertThat(Expression.fill("${fields}", scope)).isEqualTo("a,b");
    }

    @Test
    void theCollectorsIdIsTheJournals() {
        FlowRecord record = new FlowRecord(Route.NONE.withJournalId("j1"));
        assertThat(Expression.parse("${sdc:id()}").compile().evaluate(record).string())
                .isEqualTo("j1");
    }

    @Test
    void theHostsNameIsReadLocallyAndIsNoPartOfAConfigsIdentity() {
        assertThat(Expression.fill("${sdc:hostname()}", SCOPE)).isNotBlank();
        assertThat(Expression.parse("${sdc:hostname()}", SCOPE).identity()).isEqualTo("${sdc:hostname()}[]");
        assertThatThrownBy(() -> Expression.parse("${sdc:hostname()}")).hasMessageContaining("only in a config");
    }

    @Test
    void theManualNamesEveryFunction() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("headrace.root"), "docs/reference/expressions.md"));
        assertThat(Library.names())
                .allSatisfy(name -> assertThat(page.contains(name.replaceFirst(".*:", "") + "("))
                        .as(name)
                        .isTrue());
    }

    private static FlowRecord record(String json) {
        FlowRecord record = new FlowRecord(new Route("land", 3, Instant.EPOCH, List.of()));
        record.loadJson(
                42,
                JournalTime.micros(Instant.parse("2026-12-25T09:37:12.345678Z")),
                "orders",
                "http",
                json.getBytes(UTF_8));
        record.attributes().put("x-region", "north");
        record.attributes().put("_.secret", "internal");
        return record;
    }
}
