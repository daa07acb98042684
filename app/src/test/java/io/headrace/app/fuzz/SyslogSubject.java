package io.headrace.app.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;

/** Any bytes on a syslog connection are taken in silence, and end as records or error records. */
final class SyslogSubject implements Subject {
    private final Listener listener = new Listener("type: syslog");

    @Override
    public List<byte[]> seeds() {
        return Subject.texts(
                "<165>1 2003-10-11T22:14:15.003Z h app 1 ID47 [a@1 k=\"v\\\"\" k=\"w\"][b] \uFEFFtext\n<1>1 - - - - - -\n",
                "33 <34>Oct 11 22:14:15 h su[1]: a\nb\n5 <1>a",
                "<189>4: r1: 07: *Dec 28 2026 10:15:02.1 CET: %A-3-B: c\n<1>date=2026-12-28 time=10:15:02 devname=\"f\" tz=\"+0100\"\n",
                "<13>2026-12-25T09:30:00+01:00 tag: é\r\nplain\n");
    }

    @Override
    public void accept(byte[] input) throws IOException {
        assertThat(listener.exchange(input)).matches("(?s)|HTTP/1.1 400 .*");
        listener.checkStored();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
