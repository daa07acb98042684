package io.headrace.ingest.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines are made up, in the forms that their vendors use. */
class SyslogTest {
    private final Syslog syslog =
            new Syslog(ZoneOffset.ofHours(5), InstantSource.fixed(Instant.parse("2026-12-29T00:00:00Z")));

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '\'', textBlock = """
            412: Dec 28 10:15:02.123: %LINK-3-UPDOWN: up ~ sequence=412, timestamp=2026-12-28T10:15:02.123+05:00, appName=%LINK-3-UPDOWN ~ up
            412: r1: 000007: *Dec 28 2025 10:15:02 CET: %SYS-5-CONFIG_I: set ~ sequence=412, host=r1, logSequence=7, timestamp=2025-12-28T10:15:02+01:00, clockUnsynced=true, appName=%SYS-5-CONFIG_I ~ set
            412: 000007: .Dec 28 10:15:02 Oslo: %SYS-5-CONFIG_I: set ~ sequence=412, logSequence=7, timestamp=2026-12-28T10:15:02+05:00, zone=Oslo, clockUnsynced=true, appName=%SYS-5-CONFIG_I ~ set
            412: Dec 28 10:15:02: port is up ~ sequence=412, timestamp=2026-12-28T10:15:02+05:00 ~ port is up
            Dec 28 10:15:10 last message repeated 3 times ~ timestamp=2026-12-28T10:15:10+05:00 ~ last message repeated 3 times
            412: r1: %LINK-3-UPDOWN: up ~ sequence=412, host=r1, appName=%LINK-3-UPDOWN ~ up
            412: 1w2d: %LINK-3-UPDOWN: up ~ ~ 412: 1w2d: %LINK-3-UPDOWN: up
            9: xr1 RP/0/RSP0/CPU0:Dec 28 10:15:02.5 UTC: ifmgr[20]: %PKT-3-UP : up ~ sequence=9, host=xr1, node=RP/0/RSP0/CPU0, timestamp=2026-12-28T10:15:02.5Z, appName=ifmgr, procId=20 ~ %PKT-3-UP : up
            Dec 28 2026 10:15:04 fw-lab : %ASA-6-302013: built ~ timestamp=2026-12-28T10:15:04+05:00, host=fw-lab, appName=%ASA-6-302013 ~ built
            Dec 28 2026 10:15:04 fw-lab: %ASA-6-302013: built ~ timestamp=2026-12-28T10:15:04+05:00, host=fw-lab, appName=%ASA-6-302013 ~ built
            Dec 28 2026 10:15:04: %ASA-6-302013: built ~ timestamp=2026-12-28T10:15:04+05:00, appName=%ASA-6-302013 ~ built
            2026-12-28T10:15:04Z: %FTD-6-430002: built ~ timestamp=2026-12-28T10:15:04Z, appName=%FTD-6-430002 ~ built
            :Dec 28 10:15:04 EST: %ASA-session-6-302013: built ~ timestamp=2026-12-28T10:15:04-05:00, appName=%ASA-session-6-302013 ~ built
            %ASA-6-302013: built ~ appName=%ASA-6-302013 ~ built
            : 2026 Dec 28 10:15:02 UTC: %ETHPORT-5-IF_UP: up ~ timestamp=2026-12-28T10:15:02Z, appName=%ETHPORT-5-IF_UP ~ up
            nx1: 2026 Dec 28 10:15:02 CST: %ETHPORT-5-IF_UP: up ~ host=nx1, timestamp=2026-12-28T10:15:02+05:00, zone=CST, appName=%ETHPORT-5-IF_UP ~ up
            2026 Dec 28 10:15:02 nx1 %ETHPORT-5-IF_UP: up ~ timestamp=2026-12-28T10:15:02+05:00, host=nx1, appName=%ETHPORT-5-IF_UP ~ up
            ' Dec 8 10:15:06 ise-lab ok' ~ timestamp=2026-12-08T10:15:06+05:00, host=ise-lab ~ ok
            Dec 28 10:15:10.250 box app: hi ~ timestamp=2026-12-28T10:15:10.25+05:00, host=box, appName=app ~ hi
            Dec 28 10:15:02 2025  srx mgd[12]: UI_COMMIT: done ~ timestamp=2025-12-28T10:15:02+05:00, host=srx, appName=mgd, procId=12 ~ UI_COMMIT: done
            Dec 28 10:15:02 sw Ebra: %LINEPROTO-5-UPDOWN: up ~ timestamp=2026-12-28T10:15:02+05:00, host=sw, appName=Ebra ~ %LINEPROTO-5-UPDOWN: up
            2026-12-28 10:15:02+08:00 hw %%01IFNET/4/LINK(l)[0]:up ~ timestamp=2026-12-28T10:15:02+08:00, host=hw ~ %%01IFNET/4/LINK(l)[0]:up
            date=2026-12-28 time=10:15:02 devname="FG 1" tz="+0100" a=b ~ timestamp=2026-12-28T10:15:02+01:00, host=FG 1 ~ date=2026-12-28 time=10:15:02 devname="FG 1" tz="+0100" a=b
            Dec 28 10:15:02 PA-220 1,2026/12/28 10:15:02,7,TRAFFIC ~ timestamp=2026-12-28T10:15:02+05:00, host=PA-220 ~ 1,2026/12/28 10:15:02,7,TRAFFIC
            Dec 28 10:15:02 1,2026/12/28 10:15:02,7,TRAFFIC ~ timestamp=2026-12-28T10:15:02+05:00 ~ 1,2026/12/28 10:15:02,7,TRAFFIC
            Dec 28 10:15:02 PA-220 CEF:0|Palo Alto|PAN-OS ~ timestamp=2026-12-28T10:15:02+05:00, host=PA-220 ~ CEF:0|Palo Alto|PAN-OS
            Dec 28 10:15:02 LEEF:1.0|Palo Alto ~ timestamp=2026-12-28T10:15:02+05:00 ~ LEEF:1.0|Palo Alto
            1 1798452902.25 MX84 flows allow ~ timestamp=2026-12-28T10:15:02.25Z, host=MX84 ~ flows allow
            Dec 28 10:15:02 UTC box app: hi ~ timestamp=2026-12-28T10:15:02Z, host=box, appName=app ~ hi
            Jan  1 00:00:01 fe80::1 su:failed ~ timestamp=2027-01-01T00:00:01+05:00, host=fe80::1, appName=su ~ failed
            Dec 28 10:15:02 CRON: ran ~ timestamp=2026-12-28T10:15:02+05:00, appName=CRON ~ ran
            Dec 28 10:15:02 su:failed twice ~ timestamp=2026-12-28T10:15:02+05:00, appName=su ~ failed twice
            Dec 28 10:15:02 box {"a":1} ~ timestamp=2026-12-28T10:15:02+05:00, host=box ~ {"a":1}
            Dec 28 10:15:02 box https://a.example ~ timestamp=2026-12-28T10:15:02+05:00, host=box ~ https://a.example
            Dec 28 10:15:02 box aa:bb:cc:00:11:22 left ~ timestamp=2026-12-28T10:15:02+05:00, host=box ~ aa:bb:cc:00:11:22 left
            Dec 28 10:15:02 relay 412: up ~ timestamp=2026-12-28T10:15:02+05:00, host=relay ~ 412: up
            2026-12-25T09:30:00.120+01:00 tag: hi ~ timestamp=2026-12-25T09:30:00.120+01:00, appName=tag ~ hi
            backup: Dec 28 10:15:02 was missed ~ ~ backup: Dec 28 10:15:02 was missed
            Feb 30 10:15:02 box app: hi ~ ~ Feb 30 10:15:02 box app: hi
            404: not found ~ ~ 404: not found
            """)
    void eachFieldHasItsOwnText(String line, String header, String message) throws IOException {
        byte[] bytes = ("<189>" + line).getBytes(UTF_8);
        Map<Object, Object> fields =
                new LinkedHashMap<>(Documents.read(syslog.read(new UnsafeBuffer(bytes), 0, bytes.length, 1)));

        assertThat(fields.remove("message")).isEqualTo(message);
        List.of("priority", "facility", "severity").forEach(fields::remove);
        assertThat(fields).hasToString("{" + (header == null ? "" : header) + "}");
    }
}
