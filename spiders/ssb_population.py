"""An example of a source written as a class: `scrapy crawl ssb-population`."""

from taintcrawl.spiders.source import SourceSpider


class SsbPopulationSpider(SourceSpider):
    """Statistics Norway's quarterly population figure, into the page "Population of Norway"."""

    name = "ssb-population"
    only_by_name = True
    directive = r"""{{EXTRACT:Population of Norway
        |https://www.ssb.no/en/befolkning/folketall/statistikk/befolkning
        |(//tr[starts-with(normalize-space(*[1]), "Population at the end")])[1]/td[1]
        |expect=number|count=1|max-change=5%}}"""
