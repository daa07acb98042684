package io.headrace.app.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.engine.RecordFault;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.expression.Expression;
import java.util.List;

/** Parses an expression as one that came over the network, and evaluates it. */
final class ExpressionSubject implements Subject {
    @Override
    public List<byte[]> seeds() {
        return Subject.texts(
                "${record:value('/a') + 1.5 * -2 % 3 > 0 && !empty 'x' ? \"y\" : null}",
                "a/${YYYY()}-${every(5, mm())} \\${x}",
                "${str:substring(str:toUpper(record:value('/s')), 1, 2)}${str:regExCapture('ab', '(a)', 1)}",
                "${time:extractStringFromDate(time:millisecondsToDateTime(1e3), 'yyyy-MM')} ${math:round(2.5) div 0}",
                "${list:join(record:value('/b'), ',')}${base64:decodeString('YQ==', 'UTF-8')}${file:pathElement('/a/b', -1)}",
                "${record:valueOrDefault('/b[2]/c', record:attribute('Q_H_CHANGE_SEQ'))}${record:type('/m') == MAP}");
    }

    @Override
    public void accept(byte[] input) {
        Expression expression;
        try {
            expression = Expression.parse(new String(input, UTF_8));
        } catch (IllegalArgumentException mistake) {
            assertThat(mistake).hasMessageStartingWith("column ");
            return;
        }
        try {
            expression.compile().evaluate(Subject.sample()).writeText(new TextBuffer());
        } catch (RecordFault fault) {
            assertThat(fault.getMessage()).isNotBlank();
        }
    }
}
