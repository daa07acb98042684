package io.headrace.plugins.formats.logs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrokPatternsTest {
    @Test
    void everyNamedPatternIsOneThatJavaCanRead() {
        List<String> refused = new ArrayList<>();
        for (String name : GrokPatterns.names()) {
            try {
                LinePattern.parse("%{" + name + ":all}");
            } catch (IllegalArgumentException e) {
                refused.add(name + ": " + e.getMessage());
            }
        }
        assertThat(GrokPatterns.names()).hasSizeGreaterThan(400);
        // That one asks for types that only java-grok has.
        assertThat(refused).singleElement().asString().startsWith("COMMONAPACHELOG_DATATYPED: ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '→', quoteCharacter = '`', textBlock = """
            %{EMAILADDRESS:to} → mail for ada.l@example.org → {to=ada.l@example.org}
            %{RUUID:id} → 0123456789abcdef0123456789ABCDEF → {id=0123456789abcdef0123456789ABCDEF}
            %{HTTPD_ERRORLOG} → [Fri Dec 25 09:30:00 2026] [error] [client 10.0.0.1] File does not exist → {timestamp=Fri Dec 25 09:30:00 2026, loglevel=error, clientip=10.0.0.1, errormsg=File does not exist}
            %{HTTPD_ERRORLOG} → [Fri Dec 25 09:30:00.123456 2026] [core:error] [pid 7:tid 8] [client 10.0.0.1:5000] AH00128: gone → {timestamp=Fri Dec 25 09:30:00.123456 2026, module=core, loglevel=error, pid=7, tid=8, client=10.0.0.1, clientport=5000, errorcode=AH00128, message=gone}
            %{SYSLOG5424LINE} → <13>1 2026-12-25T09:30:00Z web till 7 - - paid → {syslog5424_pri=13, syslog5424_ver=1, syslog5424_ts=2026-12-25T09:30:00Z, syslog5424_host=web, syslog5424_app=till, syslog5424_proc=7, syslog5424_msg=paid}
            %{HTTPD_COMMONLOG} → 10.0.0.1 - - [25/Dec/2026:09:30:00 +0100] "GET / HTTP/1.1" 200 5 → {clientip=10.0.0.1, ident=-, auth=-, timestamp=25/Dec/2026:09:30:00 +0100, verb=GET, request=/, httpversion=1.1, response=200, bytes=5}
            %{POSTFIX_QUEUEID:queue} → 3A1B2C4D5E: removed → {queue=3A1B2C4D5E}
            """)
    void thePatternsOfBothLibrariesMatch(String pattern, String line, String fields) {
        assertThat(LinePattern.parse(pattern).match(line)).hasToString(fields);
    }
}
