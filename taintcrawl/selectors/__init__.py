"""XPath, CSS, regex, JMESPath and XSLT over a document."""
