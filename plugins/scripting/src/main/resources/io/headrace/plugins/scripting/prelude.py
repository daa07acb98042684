# Jython's Interpreter.
import ast
import datetime
import decimal
import re
import sys
from collections import OrderedDict

from java.lang import Class, Runnable, Thread
from java.math import BigDecimal
from java.time import LocalDate, LocalDateTime, LocalTime
from java.util import ArrayList, Collection, LinkedHashMap, List, Map


def plugin_class(name):
    """To an import statement, io is Python's own module."""
    return Class.forName('io.headrace.plugins.scripting.' + name, True, Thread.currentThread().getContextClassLoader())


Interpreter, Leash, ScriptFault = map(plugin_class, ['Interpreter', 'Leash', 'ScriptFault'])
CODING = re.compile(r'(?m)^[ \t]*#.*coding[:=].*$')
variables = {'__name__': '__main__', '_leash_check': Leash.check}
names = set()

# A record may be nested 512 deep, and converting it takes four calls for each level.
sys.setrecursionlimit(4000)


class Rewriter(ast.NodeTransformer):
    def visit_While(self, loop):
        self.generic_visit(loop)
        check = ast.Expr(ast.Call(ast.Name('_leash_check', ast.Load()), [], [], None, None))
        loop.body = [ast.fix_missing_locations(ast.copy_location(check, loop))] + list(loop.body)
        return loop

    visit_For = visit_While

    def visit_Str(self, literal):
        """Records hold Unicode, so a literal with an accent is Unicode too, rather than its bytes."""
        if isinstance(literal.s, str) and re.search('[\x80-\xff]', literal.s):
            literal.s = to_java(literal.s)
        return literal


def describe(failure):
    kind = type(failure).__name__
    try:
        return u'%s: %s' % (kind, failure) if isinstance(failure, BaseException) else unicode(failure)
    except UnicodeError:
        return repr(failure)


class Script(Runnable):
    def __init__(self, name, code):
        self.name, self.code = name, code

    def run(self):
        try:
            exec self.code in variables
        except:  # Java's exceptions are no BaseException.
            failure, trace = sys.exc_info()[1:]
            name, line = self.name, 0
            while trace:
                if trace.tb_frame.f_code.co_filename in names:
                    name, line = trace.tb_frame.f_code.co_filename, trace.tb_lineno
                trace = trace.tb_next
            raise ScriptFault(name, line, describe(failure))


def to_script(value):
    if isinstance(value, Map):
        return OrderedDict((entry.key, to_script(entry.value)) for entry in value.entrySet())
    return [to_script(each) for each in value] if isinstance(value, List) else value


def to_java(value):
    if isinstance(value, (dict, Map)):
        members = LinkedHashMap()
        for key in value:
            members.put(to_java(key), to_java(value[key]))
        return members
    if isinstance(value, (list, tuple, set, Collection)):
        elements = ArrayList()
        for each in value:
            elements.add(to_java(each))
        return elements
    if isinstance(value, str):
        try:
            return value.decode('utf-8')
        except UnicodeError:
            return value
    if isinstance(value, datetime.datetime):
        return LocalDateTime.parse((value - (value.utcoffset() or datetime.timedelta())).replace(tzinfo=None).isoformat())
    if isinstance(value, datetime.date):
        return LocalDate.parse(value.isoformat())
    if isinstance(value, datetime.time):
        return LocalTime.parse(value.replace(tzinfo=None).isoformat())
    return BigDecimal(str(value)) if isinstance(value, decimal.Decimal) else value


class JythonInterpreter(Interpreter):
    def bind(self, name, value):
        variables[name] = value

    def compile(self, name, text):
        names.add(name)
        try:
            tree = ast.parse(CODING.sub('#', text), name)
            return Script(name, compile(Rewriter().visit(tree), name, 'exec'))
        except SyntaxError as e:
            raise ScriptFault(name, e.lineno or 0, e.msg)

    def toScript(self, value):
        return to_script(value)

    def toJava(self, value):
        return to_java(value)


result.set(JythonInterpreter())
