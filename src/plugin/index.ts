export { ScrapeValidation } from './scrape-validation';
